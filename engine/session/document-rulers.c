#include "session/document-private.h"

GArray *
lb_document_get_rulers (LbDocument *self)
{
  return self->segmentation->rulers;
}

void
lb_document_splice_rulers (LbDocument *self, guint index, guint n_removed, const LbRuler *added,
                           guint count)
{
  const LbSegmentation *old = self->segmentation;
  g_return_if_fail (index + n_removed <= old->rulers->len);

  if (old->rulers->len - n_removed + count > LB_MAX_RULERS)
    {
      lb_document_say (self, _ ("An image can have %d rulers at most"), LB_MAX_RULERS);
      return;
    }
  for (guint i = 0; i < count; i++)
    if (!lb_ruler_fits (&added[i], old->extent, old->n_time_points))
      return;

  g_autoptr (LbSegmentation) segmentation = lb_document_copy_segmentation (self);
  lb_segmentation_take_rulers (segmentation,
                               lb_rulers_splice (old->rulers, index, n_removed, added, count));
  lb_document_commit (self, segmentation, lb_document_new_tag (self));
}
