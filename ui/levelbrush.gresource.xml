<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/levelbrush/Levelbrush">
    <file>style.css</file>
    <file alias="activity-pill.ui">panels/activity-pill.ui</file>
    <file alias="class-row.ui">panels/class-row.ui</file>
    <file alias="classes-group.ui">panels/classes-group.ui</file>
    <file alias="color-samples.ui">panels/color-samples.ui</file>
    <file alias="contour-panel.ui">panels/contour-panel.ui</file>
    <file alias="contrast-group.ui">panels/contrast-group.ui</file>
    <file alias="control-bar.ui">panels/control-bar.ui</file>
    <file alias="filter-panel.ui">panels/filter-panel.ui</file>
    <file alias="find-panel.ui">panels/find-panel.ui</file>
    <file alias="folder-strip.ui">panels/folder-strip.ui</file>
    <file alias="image-panel.ui">panels/image-panel.ui</file>
    <file alias="measurements-window.ui">results/measurements-window.ui</file>
    <file alias="network-row.ui">panels/network-row.ui</file>
    <file alias="object-row.ui">panels/object-row.ui</file>
    <file alias="objects-panel.ui">panels/objects-panel.ui</file>
    <file alias="recipe-dialog.ui">dialogs/recipe-dialog.ui</file>
    <file alias="plot-page.ui">results/plot-page.ui</file>
    <file alias="refine-popover.ui">panels/refine-popover.ui</file>
    <file alias="second-image-group.ui">panels/second-image-group.ui</file>
    <file alias="summary-page.ui">results/summary-page.ui</file>
    <file alias="table-page.ui">results/table-page.ui</file>
    <file alias="threshold-group.ui">panels/threshold-group.ui</file>
    <file alias="time-bar.ui">film/time-bar.ui</file>
    <file alias="track-pane.ui">film/track-pane.ui</file>
    <file alias="welcome-page.ui">panels/welcome-page.ui</file>
    <file alias="window.ui">window/window.ui</file>
  </gresource>
  <gresource prefix="/org/levelbrush/Levelbrush/icons/scalable/actions">
    <file alias="lb-area-symbolic.svg">icons/lb-area-symbolic.svg</file>
    <file alias="lb-background-symbolic.svg">icons/lb-background-symbolic.svg</file>
    <file alias="lb-ball-symbolic.svg">icons/lb-ball-symbolic.svg</file>
    <file alias="lb-box-symbolic.svg">icons/lb-box-symbolic.svg</file>
    <file alias="lb-brush-symbolic.svg">icons/lb-brush-symbolic.svg</file>
    <file alias="lb-contour-symbolic.svg">icons/lb-contour-symbolic.svg</file>
    <file alias="lb-contrast-symbolic.svg">icons/lb-contrast-symbolic.svg</file>
    <file alias="lb-cut-symbolic.svg">icons/lb-cut-symbolic.svg</file>
    <file alias="lb-dabs-symbolic.svg">icons/lb-dabs-symbolic.svg</file>
    <file alias="lb-ellipse-symbolic.svg">icons/lb-ellipse-symbolic.svg</file>
    <file alias="lb-eraser-symbolic.svg">icons/lb-eraser-symbolic.svg</file>
    <file alias="lb-filter-symbolic.svg">icons/lb-filter-symbolic.svg</file>
    <file alias="lb-lasso-symbolic.svg">icons/lb-lasso-symbolic.svg</file>
    <file alias="lb-lineage-symbolic.svg">icons/lb-lineage-symbolic.svg</file>
    <file alias="lb-objects-symbolic.svg">icons/lb-objects-symbolic.svg</file>
    <file alias="lb-pan-symbolic.svg">icons/lb-pan-symbolic.svg</file>
    <file alias="lb-pencil-erase-symbolic.svg">icons/lb-pencil-erase-symbolic.svg</file>
    <file alias="lb-pencil-symbolic.svg">icons/lb-pencil-symbolic.svg</file>
    <file alias="lb-polygon-symbolic.svg">icons/lb-polygon-symbolic.svg</file>
    <file alias="lb-rectangle-symbolic.svg">icons/lb-rectangle-symbolic.svg</file>
    <file alias="lb-ruler-symbolic.svg">icons/lb-ruler-symbolic.svg</file>
    <file alias="lb-select-symbolic.svg">icons/lb-select-symbolic.svg</file>
    <file alias="lb-slow-symbolic.svg">icons/lb-slow-symbolic.svg</file>
    <file alias="lb-table-symbolic.svg">icons/lb-table-symbolic.svg</file>
    <file alias="org.levelbrush.Levelbrush-symbolic.svg">icons/org.levelbrush.Levelbrush-symbolic.svg</file>
    <file alias="org.levelbrush.Levelbrush.svg">icons/org.levelbrush.Levelbrush.svg</file>
  </gresource>
</gresources>
