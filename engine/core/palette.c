#include "core/palette.h"

LbColor
lb_palette_color (LbLabel label)
{
  /* Okabe and Ito's colours for colour-blind readers. A pale violet stands in for their black,
   * which would vanish on most micrographs. */
  static const LbColor cycle[LB_PALETTE_SIZE] = { 0xe69f00, 0x56b4e9, 0x009e73, 0xf0e442,
                                                  0x0072b2, 0xd55e00, 0xcc79a7, 0xddccff };
  if (label == 0)
    return 0x000000;
  if (label == LB_LABEL_BACKGROUND)
    return 0xffffff;
  return cycle[(label - 1) % LB_PALETTE_SIZE];
}

char *
lb_palette_name (LbLabel label)
{
  return g_strdup_printf ("Object %u", label);
}

char *
lb_palette_display_name (LbLabel label)
{
  return g_strdup_printf (_ ("Object %u"), label);
}
