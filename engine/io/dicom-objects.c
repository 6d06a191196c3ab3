#include "io/dicom-objects.h"

#include "core/file-errors.h"
#include "io/growth.h"

#define ARRAYS(self)                                                                               \
  {                                                                                                \
    (self)->planes, (self)->segments, (self)->shapes, (self)->runs, (self)->points, (self)->texts  \
  }

LbDicomObjects *
lb_dicom_objects_new (void)
{
  LbDicomObjects self = {
    .planes = g_array_new (FALSE, FALSE, sizeof (LbSourcePlane)),
    .segments = g_array_new (FALSE, FALSE, sizeof (LbDicomSegment)),
    .shapes = g_array_new (FALSE, FALSE, sizeof (LbDicomShape)),
    .runs = g_array_new (FALSE, FALSE, sizeof (LbRun)),
    .points = g_array_new (FALSE, FALSE, sizeof (LbDicomPoint)),
    .texts = g_array_append_vals (g_array_new (FALSE, FALSE, 1), "", 1),
  };
  return g_memdup2 (&self, sizeof self);
}

void
lb_dicom_objects_free (LbDicomObjects *self)
{
  GArray *arrays[] = ARRAYS (self);
  for (gsize i = 0; i < G_N_ELEMENTS (arrays); i++)
    g_array_unref (arrays[i]);
  g_free (self);
}

gboolean
lb_dicom_objects_add_text (LbDicomObjects *self, const char *text, guint *place, GError **error)
{
  *place = text ? self->texts->len : 0;
  return text == NULL
         || (lb_check_growth (self->texts->len, strlen (text) + 1, 1, error)
             && g_array_append_vals (self->texts, text, strlen (text) + 1) != NULL);
}

static gsize
count_bytes (GArray *array)
{
  return (gsize) array->len * g_array_get_element_size (array);
}

gboolean
lb_dicom_objects_send (LbDicomObjects *self, LbTransferFunc send, gpointer channel, GError **error)
{
  GArray *arrays[] = ARRAYS (self);
  gboolean is_sent = send (channel, &self->header, sizeof self->header, error);
  for (gsize i = 0; is_sent && i < G_N_ELEMENTS (arrays); i++)
    is_sent =
        send (channel, &arrays[i]->len, sizeof arrays[i]->len, error)
        && (arrays[i]->len == 0 || send (channel, arrays[i]->data, count_bytes (arrays[i]), error));
  return is_sent;
}

static gboolean
is_index (int value)
{
  return value >= 0 && value <= LB_MAX_SIDE;
}

/* A library that a bad file has led astray may have scribbled on anything. */
static gboolean
is_sound (LbDicomObjects *self)
{
  guint n_texts = self->texts->len;
  guint n_items = self->header.has_contours ? self->points->len : self->runs->len;
  gboolean sound = self->header.source_path < n_texts && *lb_dicom_string (self, n_texts - 1) == 0;
  for (guint i = 0; i < self->planes->len; i++)
    {
      LbSourcePlane *plane = lb_dicom_plane (self, i);
      gsize end = sizeof (LbUid) - 1;
      plane->study[end] = plane->series[end] = plane->frame_of_reference[end] = '\0';
      plane->sop_class[end] = plane->instance[end] = '\0';
      sound &= is_index (plane->time_point) && is_index (plane->x) && is_index (plane->y);
    }
  for (guint i = 0; i < self->segments->len; i++)
    sound &=
        MAX (lb_dicom_segment (self, i)->name, lb_dicom_segment (self, i)->class_name) < n_texts;
  for (guint i = 0; i < self->shapes->len; i++)
    {
      const LbDicomShape *shape = lb_dicom_shape (self, i);
      sound &= shape->segment < self->segments->len && shape->plane < self->planes->len
               && (shape->count > 0 || !self->header.has_contours) && shape->first <= n_items
               && shape->count <= n_items - shape->first;
    }
  for (guint i = 0; i < self->runs->len; i++)
    {
      const LbRun *run = lb_dicom_run (self, i);
      sound &= is_index (run->x) && is_index (run->y) && is_index (run->length);
    }
  return sound;
}

LbDicomObjects *
lb_dicom_objects_receive (LbTransferFunc receive, gpointer channel, GError **error)
{
  g_autoptr (LbDicomObjects) self = lb_dicom_objects_new ();
  GArray *arrays[] = ARRAYS (self);
  if (!receive (channel, &self->header, sizeof self->header, error))
    return NULL;
  for (gsize i = 0; i < G_N_ELEMENTS (arrays); i++)
    {
      guint count;
      if (!receive (channel, &count, sizeof count, error)
          || !lb_check_growth (0, count, g_array_get_element_size (arrays[i]), error))
        return NULL;
      g_array_set_size (arrays[i], count);
      if (count > 0 && !receive (channel, arrays[i]->data, count_bytes (arrays[i]), error))
        return NULL;
    }
  if (is_sound (self))
    return g_steal_pointer (&self);
  lb_fail_damaged (error, "DICOM", NULL);
  return NULL;
}
