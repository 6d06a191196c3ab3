<?xml version="1.0" encoding="UTF-8"?>
<schemalist gettext-domain="levelbrush">
  <enum id="org.levelbrush.Levelbrush.ColorScheme">
    <value nick="system" value="0"/>
    <value nick="light" value="1"/>
    <value nick="dark" value="4"/>
  </enum>
  <schema id="org.levelbrush.Levelbrush" path="/org/levelbrush/Levelbrush/">
    <key name="window-width" type="i">
      <default>1180</default>
      <summary>Width of the window</summary>
    </key>
    <key name="window-height" type="i">
      <default>760</default>
      <summary>Height of the window</summary>
    </key>
    <key name="window-maximized" type="b">
      <default>false</default>
      <summary>Whether the window is maximized</summary>
    </key>
    <key name="color-scheme" enum="org.levelbrush.Levelbrush.ColorScheme">
      <default>'system'</default>
      <summary>Light or dark style</summary>
    </key>
    <key name="show-sidebar" type="b">
      <default>true</default>
      <summary>Whether the sidebar is shown</summary>
    </key>
    <key name="panel" type="s">
      <choices>
        <choice value="contour"/>
        <choice value="objects"/>
        <choice value="find"/>
        <choice value="image"/>
        <choice value="filters"/>
      </choices>
      <default>'objects'</default>
      <summary>The sidebar’s page</summary>
    </key>
    <key name="recent-files" type="as">
      <default>[]</default>
      <summary>URIs of the files last opened, newest first</summary>
    </key>
    <key name="device" type="s">
      <default>'auto'</default>
      <summary>The id of the device that computes</summary>
    </key>
    <key name="new-object-per-dab" type="b">
      <default>false</default>
      <summary>Whether each dab starts a new object</summary>
    </key>
    <key name="use-network" type="b">
      <default>true</default>
      <summary>Whether the network is used, where its weights are here</summary>
    </key>
    <key name="network-folder" type="ay">
      <default>b''</default>
      <summary>A folder with another network; empty for the usual one</summary>
    </key>
    <key name="offered-network" type="b">
      <default>false</default>
      <summary>Whether the download of the network has been offered</summary>
    </key>
    <key name="fill-opacity" type="d">
      <range min="0" max="1"/>
      <default>0.25</default>
      <summary>Opacity of the objects’ fill</summary>
    </key>
    <key name="show-strokes" type="b">
      <default>true</default>
      <summary>Whether strokes are shown</summary>
    </key>
    <key name="show-scale-bar" type="b">
      <default>true</default>
      <summary>Whether the scale bar is shown</summary>
    </key>
    <key name="edit-distance" type="d">
      <range min="1" max="500"/>
      <default>2</default>
      <summary>Pixels by which objects grow, shrink and are smoothed</summary>
    </key>
    <key name="edit-millimeters" type="d">
      <default>2</default>
      <summary>The same in millimeters, for scans that are measured in those</summary>
    </key>
    <key name="speck-size" type="d">
      <range min="2" max="1000000"/>
      <default>30</default>
      <summary>Parts with fewer pixels are specks</summary>
    </key>
  </schema>
</schemalist>
