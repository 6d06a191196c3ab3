/* A place in a film where linking may have gone wrong. */
#pragma once

typedef enum
{
  LB_DOUBT_LINK,     /* the object may continue another track */
  LB_DOUBT_DIVISION, /* it may be no daughter */
  LB_DOUBT_APPEARS,  /* its track begins away from the border, with no mother */
  LB_DOUBT_VANISHES, /* its track ends there, with no daughters */
  LB_DOUBT_GUESSED,  /* it was not found, so its outline comes from the time point before */
  LB_N_DOUBT_KINDS,
} LbDoubtKind;

/* It names a pixel and no number, so that it outlasts any renumbering. */
typedef struct
{
  LbDoubtKind kind;
  int voxel[3];
  float weight; /* from 0 to 1 */
} LbDoubt;
