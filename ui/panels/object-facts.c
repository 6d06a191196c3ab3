#include "panels/object-facts.h"

#include "analysis/measure.h"

typedef struct
{
  LbTileMap *labels;
  LbImage *image;
  int channel; /* LB_ALL_CHANNELS for no mean */
} Subject;

struct _LbObjectFacts
{
  GObject parent_instance;
  LbWindowState *state;
  gboolean is_wanted;
  Subject subject; /* of the table, or of the job that makes it */
  LbJob *job;
  GHashTable *table; /* from label to LbFacts; or NULL */
};

G_DEFINE_FINAL_TYPE (LbObjectFacts, lb_object_facts, G_TYPE_OBJECT)

static guint changed_signal;

static Subject
ref_subject (Subject subject)
{
  return (Subject){ lb_tile_map_ref (subject.labels), lb_image_ref (subject.image),
                    subject.channel };
}

static void
clear_subject (Subject *subject)
{
  g_clear_pointer (&subject->labels, lb_tile_map_unref);
  g_clear_pointer (&subject->image, lb_image_unref);
  subject->channel = 0;
}

static void
free_subject (gpointer subject)
{
  clear_subject (subject);
  g_free (subject);
}

static gpointer
measure (LbJob *job, gpointer data, GError **error)
{
  const Subject *subject = data;
  const LbImageInfo *info = &subject->image->info;
  g_autoptr (GPtrArray) regions =
      lb_regions_try_in_box (subject->labels, lb_box_whole (info->extent), error);
  if (regions == NULL || !lb_memory_check (2.0 * regions->len * sizeof (LbFacts), error))
    return NULL;

  g_autoptr (GHashTable) table = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  for (guint i = 0; i < regions->len; i++)
    {
      const LbRegion *region = regions->pdata[i];
      LbFacts facts = { NAN };
      if (subject->channel != LB_ALL_CHANNELS)
        facts.mean = lb_region_mean (region, subject->image, subject->channel);
      if (!lb_job_check (job, error)
          || !lb_region_diameters (region, &info->geometry,
                                   lb_axial_axis (&info->geometry, info->extent), &facts.diameters,
                                   error))
        return NULL;
      g_hash_table_insert (table, GUINT_TO_POINTER (region->label),
                           g_memdup2 (&facts, sizeof facts));
    }
  return g_steal_pointer (&table);
}

static void
on_measured (gpointer owner, gpointer table, gpointer subject)
{
  LbObjectFacts *self = owner;
  if (table == NULL)
    return;
  self->table = g_hash_table_ref (table);
  g_signal_emit (self, changed_signal, 0);
}

static Subject
find_subject (LbObjectFacts *self)
{
  LbDocument *document = self->state->document;
  LbImage *image = document ? lb_document_get_source (document) : NULL;
  if (image == NULL || !self->is_wanted || !lb_image_is_scan (image))
    return (Subject){ 0 };

  int channel = image->info.channels == 1 ? 0 : lb_document_get_channel (document);
  return (Subject){ lb_document_get_labels_at (document, lb_document_get_time_point (document)),
                    image, lb_document_has_image (document) ? channel : LB_ALL_CHANNELS };
}

static void
update (LbObjectFacts *self)
{
  static const LbTaskKind kind = { .run = measure,
                                   .free_data = free_subject,
                                   .free_result = (GDestroyNotify) g_hash_table_unref,
                                   .done = on_measured };
  Subject subject = find_subject (self);
  if (subject.labels == self->subject.labels && subject.image == self->subject.image
      && subject.channel == self->subject.channel)
    return;

  clear_subject (&self->subject);
  g_clear_pointer (&self->table, g_hash_table_unref);
  lb_job_replace (&self->job, NULL);
  if (subject.labels != NULL)
    {
      self->subject = ref_subject (subject);
      subject = ref_subject (subject);
      lb_job_replace (&self->job, lb_window_state_start (self->state, &kind, self,
                                                         g_memdup2 (&subject, sizeof subject)));
    }
  g_signal_emit (self, changed_signal, 0);
}

void
lb_object_facts_set_wanted (LbObjectFacts *self, gboolean is_wanted)
{
  self->is_wanted = is_wanted;
  update (self);
}

const LbFacts *
lb_object_facts_get (LbObjectFacts *self, LbLabel label)
{
  return self->table ? g_hash_table_lookup (self->table, GUINT_TO_POINTER (label)) : NULL;
}

LbWindowState *
lb_object_facts_get_state (LbObjectFacts *self)
{
  return self->state;
}

LbObjectFacts *
lb_object_facts_new (LbWindowState *state)
{
  LbObjectFacts *self = g_object_new (LB_TYPE_OBJECT_FACTS, NULL);
  self->state = state;
  lb_watch (state, "changed", update, self);
  return self;
}

static void
lb_object_facts_finalize (GObject *object)
{
  LbObjectFacts *self = LB_OBJECT_FACTS (object);
  lb_job_replace (&self->job, NULL);
  clear_subject (&self->subject);
  g_clear_pointer (&self->table, g_hash_table_unref);
  G_OBJECT_CLASS (lb_object_facts_parent_class)->finalize (object);
}

static void
lb_object_facts_class_init (LbObjectFactsClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lb_object_facts_finalize;
  changed_signal = g_signal_new ("changed", LB_TYPE_OBJECT_FACTS, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 0);
}

static void
lb_object_facts_init (LbObjectFacts *self)
{
}
