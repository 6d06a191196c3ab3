/* The tags of a segment in a .seg.nrrd are "key:value|key:value|". */
#pragma once

/* Ours, whose value has %-escapes as in a URI. */
#define LB_SLICER_CLASS_TAG "Levelbrush.Class:"
