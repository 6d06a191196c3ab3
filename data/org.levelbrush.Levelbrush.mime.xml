<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-levelbrush">
    <comment>Levelbrush project</comment>
    <comment xml:lang="de">Levelbrush-Projekt</comment>
    <comment xml:lang="zh_CN">Levelbrush 项目</comment>
    <sub-class-of type="application/zip"/>
    <icon name="org.levelbrush.Levelbrush"/>
    <glob pattern="*.levelbrush"/>
  </mime-type>
</mime-info>
