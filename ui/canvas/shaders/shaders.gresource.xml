<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/levelbrush/shaders">
    <file>blocks.vert</file>
    <file>clipmap.glsl</file>
    <file>picture.frag</file>
    <file>regions.frag</file>
    <file>surface.frag</file>
    <file>surface.vert</file>
    <file>swatches.glsl</file>
    <file>tint.frag</file>
  </gresource>
</gresources>
