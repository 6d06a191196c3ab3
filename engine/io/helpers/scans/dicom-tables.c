/* DICOM's lookup tables: palettes, plain or in segments, and the modality's table. */
#include "io/color-map.h"
#include "io/helpers/scans/dicom.h"

#define MAX_ENTRIES 65536
#define MAX_RAMP_STEP 32

enum
{
  SEGMENT_DISCRETE,
  SEGMENT_LINEAR,
};

typedef struct
{
  int count, first, bits;
  guint16 entries[MAX_ENTRIES];
} Table;

static gboolean
read_descriptor (const LbGdcmSet *set, guint32 tag, gboolean is_signed, Table *table)
{
  int count = lb_dicom_short (set, tag, 0, 0), first = lb_dicom_short (set, tag, 1, 0);
  table->count = count == 0 ? MAX_ENTRIES : count;
  table->first = is_signed ? (gint16) first : first;
  table->bits = lb_dicom_short (set, tag, 2, 0);
  return table->bits > 0;
}

/* Entries of 8 bits are stored in bytes by some, and in words by others. */
static gboolean
read_entries (const LbGdcmSet *set, guint32 tag, Table *table)
{
  gsize size, count = table->count;
  const guint8 *data = lb_gdcm_value (set, tag, &size);
  if (size >= 2 * count)
    memcpy (table->entries, data, 2 * count);
  else if (size >= count && table->bits == 8)
    for (gsize i = 0; i < count; i++)
      table->entries[i] = data[i];
  else
    return FALSE;
  return TRUE;
}

static gboolean
read_segments (const LbGdcmSet *set, guint32 tag, Table *table)
{
  gsize at = 0;
  int filled = 0;
  while (filled < table->count)
    {
      int kind = lb_dicom_short (set, tag, at, -1), length = lb_dicom_short (set, tag, at + 1, 0);
      if (kind != SEGMENT_DISCRETE && (kind != SEGMENT_LINEAR || filled == 0))
        return FALSE;

      double from = filled > 0 ? table->entries[filled - 1] : 0,
             to = lb_dicom_short (set, tag, at + 2, 0);
      for (int i = 0; i < length && filled < table->count; i++)
        table->entries[filled++] = kind == SEGMENT_DISCRETE
                                       ? lb_dicom_short (set, tag, at + 2 + i, 0)
                                       : lround (from + (to - from) * (i + 1) / length);
      at += 2 + (kind == SEGMENT_DISCRETE ? length : 1);
    }
  return TRUE;
}

static guint16
look_up (const Table *table, const LbGdcmLayout *layout, int stored)
{
  int range = 1 << layout->bits_allocated;
  int value = layout->is_signed && stored >= range / 2 ? stored - range : stored;
  return table->entries[CLAMP (value - table->first, 0, table->count - 1)];
}

gboolean
lb_dicom_read_palette (const LbGdcmSet *root, const LbGdcmLayout *layout, guint8 *palette)
{
  g_autofree Table *tables = g_new0 (Table, 3);
  int shift = 0;
  for (int c = 0; c < 3; c++)
    {
      Table *table = &tables[c];
      if (!read_descriptor (root, TAG_RED_DESCRIPTOR + c, layout->is_signed, table)
          || !(read_entries (root, TAG_RED_TABLE + c, table)
               || read_segments (root, TAG_RED_SEGMENTS + c, table)))
        return FALSE;
      /* The descriptor's depth is often wrong, in either direction. */
      for (int i = 0; i < table->count; i++)
        shift = table->entries[i] > G_MAXUINT8 ? 8 : shift;
    }

  for (int stored = 0; stored < 1 << layout->bits_allocated; stored++)
    for (int c = 0; c < 3; c++)
      palette[3 * stored + c] = look_up (&tables[c], layout, stored) >> shift;
  return TRUE;
}

gboolean
lb_dicom_palette_is_ramp (const LbGdcmSet *root, const LbGdcmLayout *layout, const guint8 *palette,
                          gboolean *is_inverted)
{
  if (layout->is_signed || lb_gdcm_item (root, TAG_MODALITY_TABLES, 0) != NULL)
    return FALSE;

  /* A long table is judged by 256 of its entries, and must not jump between them: ultrasound
   * packs a grey and a flow into one index, which makes a ramp of ramps. */
  int range = 1 << layout->bits_allocated, count = lb_dicom_short (root, TAG_RED_DESCRIPTOR, 0, 0);
  int end =
      count == 0 ? range : MIN (lb_dicom_short (root, TAG_RED_DESCRIPTOR, 1, 0) + count, range);
  guint8 map[3 * 256];
  for (int i = 0; i < 256; i++)
    memcpy (map + 3 * i, palette + 3 * (i * (MAX (end, 256) - 1) / 255), 3);
  for (int i = 3; end > 256 && i < 3 * end; i++)
    if (ABS (palette[i] - palette[i - 3]) > MAX_RAMP_STEP)
      return FALSE;
  *is_inverted = lb_color_map_is_inverted (map, 256);
  return lb_color_map_is_ramp (map, 256);
}

guint16 *
lb_dicom_read_modality_table (const LbGdcmSet *root, const LbGdcmLayout *layout)
{
  const LbGdcmSet *item = lb_gdcm_item (root, TAG_MODALITY_TABLES, 0);
  if (item == NULL || layout->samples != 1
      || (layout->bits_allocated != 8 && layout->bits_allocated != 16))
    return NULL;

  g_autofree Table *table = g_new0 (Table, 1);
  if (!read_descriptor (item, TAG_TABLE_DESCRIPTOR, layout->is_signed, table)
      || !read_entries (item, TAG_TABLE, table))
    return NULL;

  guint16 *values = g_new (guint16, (gsize) 1 << layout->bits_allocated);
  for (int stored = 0; stored < 1 << layout->bits_allocated; stored++)
    values[stored] = look_up (table, layout, stored);
  return values;
}
