/* A slide's labels as a pyramidal OME-TIFF. libtiff would store each empty tile, and most are, so
 * this writes the file itself, and they all share one. */
#include "analysis/footprint-list.h"
#include "core/file-errors.h"
#include "core/parallel.h"
#include "core/units.h"
#include "io/calibration.h"
#include "io/export/writers.h"

#include <errno.h>
#include <tiff.h>
#include <zlib.h>

#define SIDE 256
#define TILE_CELLS ((gsize) SIDE * SIDE)

typedef struct
{
  const LbWriting *writing;
  GPtrArray *objects; /* in the order to paint them */
  gsize sample_size;
  guint64 position, blank_offset, blank_size;

  /* Of the row of tiles at hand. */
  int scale, row;
  GPtrArray **in_column;
  GBytes **packed;
} Pyramid;

static gboolean
put (Pyramid *self, gconstpointer data, gsize size, GError **error)
{
  self->position += size;
  return size == 0 || fwrite (data, size, 1, self->writing->file) == 1
         || lb_fail_errno (error, errno);
}

/* NULL where memory runs out. */
static GBytes *
pack_tile (const Pyramid *self, const GPtrArray *objects, int column)
{
  uLongf size = compressBound (TILE_CELLS * self->sample_size);
  g_autofree LbLabel *cells = lb_try_new (LbLabel, TILE_CELLS, NULL);
  g_autofree guint8 *packed = g_try_malloc (size);
  if (cells == NULL || packed == NULL)
    return NULL;

  int side = SIDE * self->scale;
  LbPortion tile = { { column * side, self->row * side, 0, side, side, 1 }, self->scale };
  for (guint i = 0; objects != NULL && i < objects->len; i++)
    lb_footprint_paint (objects->pdata[i], tile, LB_COVER_CENTER, (LbBox){ 0 }, cells);
  for (gsize i = 0; self->sample_size == 2 && i < TILE_CELLS; i++)
    memcpy ((guint8 *) cells + 2 * i, &(guint16){ (guint16) cells[i] }, 2);
  return compress2 (packed, &size, (guint8 *) cells, TILE_CELLS * self->sample_size, 1) == Z_OK
             ? g_bytes_new (packed, size)
             : NULL;
}

static void
pack_tiles (gpointer data, gsize begin, gsize end)
{
  Pyramid *self = data;
  for (gsize column = begin; column < end; column++)
    if (self->in_column[column] != NULL
        && (self->packed[column] = pack_tile (self, self->in_column[column], (int) column)) == NULL)
      lb_memory_note_loss ();
}

static void
file_under (GPtrArray **lists, int count, int start, int length, int side, gpointer object)
{
  for (int i = start / side; i < MIN (LB_CEIL_DIV (start + length, side), count); i++)
    g_ptr_array_add (lists[i] ? lists[i] : (lists[i] = g_ptr_array_new ()), object);
}

static gboolean
write_row (Pyramid *self, const GPtrArray *objects, int columns, guint64 *offsets, guint64 *sizes,
           GError **error)
{
  g_autofree GPtrArray **in_column = self->in_column = g_new0 (GPtrArray *, columns);
  g_autofree GBytes **packed = self->packed = g_new0 (GBytes *, columns);
  for (guint i = 0; objects != NULL && i < objects->len; i++)
    {
      LbBox box = lb_footprint_get_box (objects->pdata[i]);
      file_under (in_column, columns, box.x, box.width, SIDE * self->scale, objects->pdata[i]);
    }
  LbMemoryMark mark = lb_memory_mark ();
  if (objects != NULL)
    lb_parallel_for (columns, 1, pack_tiles, self);

  gboolean is_written = lb_memory_check_since (mark, error);
  for (int x = 0; x < columns; x++)
    {
      offsets[x] = packed[x] ? self->position : self->blank_offset;
      sizes[x] = packed[x] ? g_bytes_get_size (packed[x]) : self->blank_size;
      if (packed[x] != NULL && is_written)
        is_written = put (self, g_bytes_get_data (packed[x], NULL), sizes[x], error);
      g_clear_pointer (&packed[x], g_bytes_unref);
      g_clear_pointer (&in_column[x], g_ptr_array_unref);
    }
  return is_written;
}

static LbExtent
measure_level (const Pyramid *self, int level)
{
  return lb_portion_extent ((LbPortion){ lb_box_whole (self->writing->extent), 1 << level });
}

/* @places has each tile's offset, and then each one's size. */
static gboolean
write_tiles (Pyramid *self, int columns, int rows, guint64 *places, GError **error)
{
  g_autofree GPtrArray **in_row = g_new0 (GPtrArray *, rows);
  for (guint i = 0; i < self->objects->len; i++)
    {
      LbBox box = lb_footprint_get_box (self->objects->pdata[i]);
      file_under (in_row, rows, box.y, box.height, SIDE * self->scale, self->objects->pdata[i]);
    }

  gboolean is_written = TRUE;
  for (self->row = 0; self->row < rows; self->row++)
    {
      guint64 *offsets = places + (gsize) self->row * columns;
      is_written = is_written && lb_job_check (self->writing->job, error)
                   && write_row (self, in_row[self->row], columns, offsets,
                                 offsets + (gsize) rows * columns, error);
      g_clear_pointer (&in_row[self->row], g_ptr_array_unref);
      if (self->scale == 1)
        lb_job_set_progress (self->writing->job, (self->row + 1.0) / rows);
    }
  return is_written;
}

static char *
describe (const Pyramid *self)
{
  const LbWriting *writing = self->writing;
  GString *text = g_string_new (NULL);
  g_string_printf (
      text,
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>"
      "<OME xmlns=\"http://www.openmicroscopy.org/Schemas/OME/2016-06\">"
      "<Image ID=\"Image:0\" Name=\"Labels\"><Pixels ID=\"Pixels:0\" "
      "DimensionOrder=\"XYCZT\" Type=\"uint%zu\" SizeX=\"%d\" SizeY=\"%d\" SizeC=\"1\" "
      "SizeZ=\"1\" SizeT=\"1\"",
      8 * self->sample_size, writing->extent.width, writing->extent.height);
  double micrometers = lb_unit_in_meters (writing->geometry.unit) / lb_unit_in_meters ("um");
  for (int axis = 0; micrometers > 0 && axis < 2; axis++)
    {
      g_string_append_printf (text, " PhysicalSize%c=\"", "XY"[axis]);
      lb_append_number (text, writing->geometry.spacing[axis] * micrometers);
      g_string_append_c (text, '"');
    }
  g_string_append (text, "><Channel ID=\"Channel:0:0\" SamplesPerPixel=\"1\"/>"
                         "<TiffData IFD=\"0\" PlaneCount=\"1\"/></Pixels></Image></OME>");
  return g_string_free (text, FALSE);
}

/* A directory and the values of its tags start on even bytes. */
static gboolean
align (Pyramid *self, GError **error)
{
  return put (self, "", self->position % 2, error);
}

typedef struct
{
  guint16 code, type;
  guint64 count; /* 0 leaves the tag out */
  gconstpointer values;
} Tag;

static gboolean
write_directory (Pyramid *self, const Tag *tags, gsize n_tags, guint64 *offset, GError **error)
{
  g_autoptr (GByteArray) entries = g_byte_array_new ();
  guint64 count = 0;
  for (const Tag *tag = tags; tag < tags + n_tags; tag++)
    {
      gsize size = tag->count
                   * (tag->type == TIFF_ASCII   ? 1
                      : tag->type == TIFF_SHORT ? 2
                      : tag->type == TIFF_LONG  ? 4
                                                : 8);
      if (size == 0)
        continue;
      if (!align (self, error))
        return FALSE;
      guint64 value = size > sizeof value ? self->position : 0;
      if (size <= sizeof value)
        memcpy (&value, tag->values, size);
      else if (!put (self, tag->values, size, error))
        return FALSE;
      g_byte_array_append (entries, (const guint8 *) (guint16[]){ tag->code, tag->type }, 4);
      g_byte_array_append (entries, (const guint8 *) (guint64[]){ tag->count, value }, 16);
      count++;
    }
  *offset = self->position + self->position % 2;
  return align (self, error) && put (self, &count, sizeof count, error)
         && put (self, entries->data, entries->len, error) && put (self, &(guint64){ 0 }, 8, error);
}

/* The smaller levels are written first, since the full size's directory points to theirs. */
static gboolean
write_level (Pyramid *self, int level, int n_levels, guint64 *directories, GError **error)
{
  LbExtent extent = measure_level (self, level);
  int columns = LB_CEIL_DIV (extent.width, SIDE), rows = LB_CEIL_DIV (extent.height, SIDE);
  gsize n_tiles = (gsize) columns * rows;
  g_autofree guint64 *places = lb_try_new (guint64, 2 * n_tiles, error);
  g_autofree char *description = level == 0 ? describe (self) : NULL;
  self->scale = 1 << level;
  const Tag tags[] = {
    { TIFFTAG_SUBFILETYPE, TIFF_LONG, 1, &(guint32){ level > 0 ? FILETYPE_REDUCEDIMAGE : 0 } },
    { TIFFTAG_IMAGEWIDTH, TIFF_LONG, 1, &extent.width },
    { TIFFTAG_IMAGELENGTH, TIFF_LONG, 1, &extent.height },
    { TIFFTAG_BITSPERSAMPLE, TIFF_SHORT, 1, &(guint16){ 8 * self->sample_size } },
    { TIFFTAG_COMPRESSION, TIFF_SHORT, 1, &(guint16){ COMPRESSION_ADOBE_DEFLATE } },
    { TIFFTAG_PHOTOMETRIC, TIFF_SHORT, 1, &(guint16){ PHOTOMETRIC_MINISBLACK } },
    { TIFFTAG_IMAGEDESCRIPTION, TIFF_ASCII, description ? strlen (description) + 1 : 0,
      description },
    { TIFFTAG_SAMPLESPERPIXEL, TIFF_SHORT, 1, &(guint16){ 1 } },
    { TIFFTAG_PLANARCONFIG, TIFF_SHORT, 1, &(guint16){ PLANARCONFIG_CONTIG } },
    { TIFFTAG_TILEWIDTH, TIFF_LONG, 1, &(guint32){ SIDE } },
    { TIFFTAG_TILELENGTH, TIFF_LONG, 1, &(guint32){ SIDE } },
    { TIFFTAG_TILEOFFSETS, TIFF_LONG8, n_tiles, places },
    { TIFFTAG_TILEBYTECOUNTS, TIFF_LONG8, n_tiles, places ? places + n_tiles : NULL },
    { TIFFTAG_SUBIFD, TIFF_IFD8, level == 0 ? n_levels - 1 : 0, directories + 1 },
  };
  return places != NULL && write_tiles (self, columns, rows, places, error)
         && write_directory (self, tags, G_N_ELEMENTS (tags), &directories[level], error);
}

gboolean
lb_write_pyramid (const LbWriting *writing, GString *out, GError **error)
{
  const GPtrArray *all = writing->source->footprints;
  LbLabel last = all->len > 0 ? ((LbFootprint *) all->pdata[all->len - 1])->label : 0;
  g_autoptr (GPtrArray) objects = lb_footprints_near (all, lb_box_whole (writing->extent));
  Pyramid self = { writing, objects, last < G_MAXUINT16 ? 2 : 4, .scale = 1 };
  int n_levels = g_bit_nth_lsf (lb_portion_overview (writing->extent, SIDE).scale, -1) + 1;

  /* Everything is in this machine's byte order. */
  const guint16 header[8] = { G_BYTE_ORDER == G_BIG_ENDIAN ? TIFF_BIGENDIAN : TIFF_LITTLEENDIAN,
                              TIFF_VERSION_BIG, 8 };
  g_autoptr (GBytes) blank = pack_tile (&self, NULL, 0);
  if (blank == NULL)
    return lb_fail_errno (error, ENOMEM);
  self.blank_offset = sizeof header;
  self.blank_size = g_bytes_get_size (blank);

  guint64 directories[LB_MAX_LEVEL + 2];
  gboolean is_written = put (&self, header, sizeof header, error)
                        && put (&self, g_bytes_get_data (blank, NULL), self.blank_size, error);
  for (int level = n_levels - 1; is_written && level >= 0; level--)
    is_written = write_level (&self, level, n_levels, directories, error);
  return is_written && (fseeko (writing->file, 8, SEEK_SET) == 0 || lb_fail_errno (error, errno))
         && put (&self, directories, 8, error);
}
