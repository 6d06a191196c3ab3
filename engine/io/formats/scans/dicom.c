/* A single DICOM file, which may hold several images. */
#include "io/formats/scans/dicom-assembly.h"
#include "io/formats/scans/dicom-series.h"
#include "io/formats/scans/scans.h"

#include <stdlib.h>

#define PREAMBLE_SIZE 128

/* Old files have no preamble, and start with one of the first elements of group 2 or 8. */
static gboolean
starts_with_element (const guint8 *data, gsize size, gboolean big_endian)
{
  if (size < 16)
    return FALSE;
  guint64 group = lb_read_uint (data, 2, big_endian),
          element = lb_read_uint (data + 2, 2, big_endian);
  gboolean has_type = g_ascii_isupper (data[4]) && g_ascii_isupper (data[5]);
  guint64 length =
      has_type ? lb_read_uint (data + 6, 2, big_endian) : lb_read_uint (data + 4, 4, big_endian);
  return (group == 2 || group == 8) && element <= 0x20 && length > 0 && length <= 128
         && 10 + length <= size && lb_read_uint (data + 8 + length, 2, big_endian) == group;
}

static gboolean
sniff (const guint8 *data, gsize size)
{
  return lb_has_magic (data, size, PREAMBLE_SIZE, "DICM", 4)
         || starts_with_element (data, size, FALSE) || starts_with_element (data, size, TRUE);
}

static LbImage *
read_dicom (const LbSource *source, GError **error)
{
  g_autoptr (LbHelper) helper = lb_helper_start_source ("dicom", "DICOM", source, error);
  g_autoptr (LbDicomFile) file = helper ? lb_dicom_file_receive (helper, NULL, NULL, error) : NULL;
  g_autoptr (LbDicomStacks) all = file ? lb_dicom_divide (&file, 1, error) : NULL;
  guint index;
  if (all == NULL || !lb_source_choose (source, all->stacks->len, &index, error))
    return NULL;
  return lb_dicom_receive_stack (lb_dicom_stacks_get (all, index), helper, source->wants_labels,
                                 source->job, error);
}

static gboolean
list_dicom (const LbSource *source, GPtrArray *list, GError **error)
{
  /* A path like /dev/stdin would mean another file to the helper. */
  g_autofree char *path = realpath (source->path, NULL);
  g_autoptr (LbHelper) helper =
      path ? lb_helper_start ("dicom", "DICOM", (const char *[]){ path, NULL }, FALSE, source->job,
                              error)
           : lb_helper_start_source ("dicom", "DICOM", source, error);
  g_autoptr (LbDicomFile) file =
      helper ? lb_dicom_file_receive (helper, source->path, NULL, error) : NULL;
  g_autoptr (LbDicomStacks) all = file ? lb_dicom_divide (&file, 1, error) : NULL;
  for (guint i = 0; all != NULL && i < all->stacks->len; i++)
    lb_dicom_stack_list (lb_dicom_stacks_get (all, i), list);
  return all != NULL;
}

const LbFormat lb_format_dicom = { sniff, read_dicom, .list = list_dicom };
