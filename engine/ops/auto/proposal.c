#include "ops/auto/proposal.h"

#include "ops/auto/raster.h"

#define N_POINTS 3 /* along a stroke that is no dab */
/* Small objects are seen better in a small view, but a crowd would need too many of those. */
#define LEAST_VIEW 256
#define LEAST_VIEW_OF_DAB 128
#define CROWD 16
/* The network's share of the logit, and how much of that a proposal loses by defying the strokes.
 */
#define TRUST 0.5F
#define CONFLICT_DISTRUST 0.7F

/* What counts in the choice, beside the network's own estimate of its overlap. */
#define AGREEMENT_GAIN 0.5F /* with the classifier's object */
#define STABILITY_GAIN 0.3F
/* For the logarithm of its area, since one point is often taken for a clump. */
#define DAB_SIZE_COST 0.1F
/* A mask that was prompted with that object's box agrees with it anyway. */
#define BOX_COST 0.3F

typedef struct
{
  const LbAutoPrompt *prompt;
  guint number;
  float pixels;
  LbLabel object; /* the classifier's, by its number; 0 where an edit has taken it away */
  gboolean is_dab;
  int n_points;
  LbPromptPoint points[N_POINTS];
  float misses[N_POINTS]; /* how far each is from where it should be */
} Stroke;

static void
count_pixel (gpointer data, int x, int y, int z, LbLabel number)
{
  Stroke *stroke = data;
  stroke->pixels += (float) (number == stroke->number);
}

/* Points are spread evenly along the longer side of the stroke's box, and keep off its ends. */
static void
place_points (gpointer data, int x, int y, int z, LbLabel number)
{
  Stroke *stroke = data;
  LbBox box = stroke->prompt->box;
  float u = ((float) (x - box.x) + 0.5F) / (float) box.width,
        v = ((float) (y - box.y) + 0.5F) / (float) box.height;
  float along = box.width > box.height ? u : v, across = box.width > box.height ? v : u;

  for (int i = 0; i < stroke->n_points && number == stroke->number; i++)
    {
      float miss = fabsf (along - ((float) i + 0.5F) / (float) stroke->n_points)
                   + 0.05F * fabsf (across - 0.5F);
      if (miss < stroke->misses[i])
        {
          stroke->misses[i] = miss;
          stroke->points[i] = (LbPromptPoint){ (float) x + 0.5F, (float) y + 0.5F };
        }
    }
}

static Stroke
describe_stroke (const LbAutoProposer *self, guint number)
{
  Stroke stroke = { lb_auto_layer_get (self->strokes, number), number };
  LbBox box = stroke.prompt->box;

  lb_auto_visit (self->strokes->map, box, count_pixel, &stroke);
  stroke.is_dab = lb_auto_square ((float) MAX (box.width, box.height)) <= 2.5F * stroke.pixels;
  stroke.n_points = stroke.is_dab ? 1 : N_POINTS;
  for (int i = 0; i < N_POINTS; i++)
    stroke.misses[i] = G_MAXFLOAT;
  lb_auto_visit (self->strokes->map, box, place_points, &stroke);

  LbPromptPoint middle = stroke.points[stroke.n_points / 2];
  stroke.object = lb_tile_map_get (self->objects->map, (int) middle.x, (int) middle.y, 0).label;
  return stroke;
}

float
lb_auto_proposal_logit (const LbAutoProposal *self, float x, float y)
{
  float side = (float) self->side;
  float u =
      CLAMP ((x - (float) self->view.x) * side / (float) self->view.width - 0.5F, 0, side - 1.001F);
  float v = CLAMP ((y - (float) self->view.y) * side / (float) self->view.height - 0.5F, 0,
                   side - 1.001F);
  const float *above = self->logits + (gsize) v * self->side + (gsize) u,
              *below = above + self->side;

  u -= floorf (u);
  v -= floorf (v);
  return (1 - v) * (above[0] + u * (above[1] - above[0]))
         + v * (below[0] + u * (below[1] - below[0]));
}

/* How a candidate fits the strokes. */
typedef struct
{
  const LbAutoProposal *candidate;
  guint number;
  float own, missed,
      crossed; /* pixels of strokes: its own, those left out, and others' inside it */
  const LbAutoLayer *strokes;
} Overlap;

static void
weigh_stroke_pixel (gpointer data, int x, int y, int z, LbLabel number)
{
  Overlap *overlap = data;
  gboolean is_inside =
      lb_auto_proposal_logit (overlap->candidate, (float) x + 0.5F, (float) y + 0.5F) > 0;

  if (number == overlap->number)
    {
      overlap->own++;
      overlap->missed += (float) !is_inside;
    }
  else if (number == LB_LABEL_BACKGROUND
           || lb_auto_layer_get (overlap->strokes, number)->label != overlap->candidate->label)
    overlap->crossed += (float) is_inside;
}

/* Returns how good @candidate is, and sets its trust. @expected is the network's own estimate. */
static float
rate (const LbAutoProposer *self, const Stroke *stroke, LbAutoProposal *candidate, float expected)
{
  LbBox view = candidate->view;
  LbExtent whole = self->image->info.extent;
  float inside = 0, sure = 0, possible = 0, found = 0, common = 0, cut = 0;
  int side = candidate->side;

  for (int v = 0; v < side; v++)
    for (int u = 0; u < side; u++)
      {
        float logit = candidate->logits[v * side + u];
        int x = view.x + (int) ((u + 0.5) * view.width / side),
            y = view.y + (int) ((v + 0.5) * view.height / side);
        gboolean is_found =
            stroke->object != 0
            && lb_tile_map_get (self->objects->map, x, y, 0).label == stroke->object;

        inside += (float) (logit > 0);
        sure += (float) (logit > 1);
        possible += (float) (logit > -1);
        found += (float) is_found;
        common += (float) (is_found && logit > 0);
        cut += (float) (logit > 0
                        && ((u == 0 && view.x > 0) || (v == 0 && view.y > 0)
                            || (u == side - 1 && view.x + view.width < whole.width)
                            || (v == side - 1 && view.y + view.height < whole.height)));
      }

  Overlap overlap = { candidate, stroke->number, .strokes = self->strokes };
  lb_auto_visit (self->strokes->map, view, weigh_stroke_pixel, &overlap);

  float agreement = common / (inside + found - common + 1), stability = sure / (possible + 1);
  float conflict = MIN (overlap.missed / (overlap.own + 1) + overlap.crossed / (overlap.own + 1)
                            + cut / sqrtf (inside + 1),
                        1);
  candidate->trust = TRUST * (1 - CONFLICT_DISTRUST * conflict);
  return expected + AGREEMENT_GAIN * agreement + STABILITY_GAIN * stability - conflict
         - (stroke->is_dab ? DAB_SIZE_COST * logf (inside + 10) : 0);
}

gboolean
lb_auto_propose (const LbAutoProposer *self, guint number, LbAutoProposal *proposal, GError **error)
{
  Stroke stroke = describe_stroke (self, number);
  LbBox object =
      lb_box_union (stroke.prompt->box, lb_auto_layer_get (self->objects, stroke.object)->box);
  LbBox view = lb_auto_choose_view (
      self->image->info.extent, object,
      stroke.is_dab && self->strokes->prompts->len <= CROWD ? LEAST_VIEW_OF_DAB : LEAST_VIEW);
  g_autoptr (LbEncoding) encoding = lb_auto_encode_view (self->network, self->image, self->clipping,
                                                         view, self->cancellable, error);
  if (encoding == NULL)
    return FALSE;

  LbNetworkView shown = lb_encoding_get_view (encoding);
  float scale = (float) shown.width / (float) view.width;
  LbPromptPoint points[N_POINTS];
  for (int i = 0; i < stroke.n_points; i++)
    points[i] = (LbPromptPoint){ (stroke.points[i].x - (float) view.x) * scale,
                                 (stroke.points[i].y - (float) view.y) * scale };

  LbPrompt prompts[] = { { points, stroke.n_points },
                         { points, stroke.n_points, TRUE, (float) (object.x - view.x) * scale,
                           (float) (object.y - view.y) * scale,
                           (float) (object.x + object.width - view.x) * scale,
                           (float) (object.y + object.height - view.y) * scale } };
  int n_prompts = stroke.is_dab ? 1 : 2;
  g_autofree LbPrediction *predictions =
      lb_encoding_prompt (encoding, prompts, n_prompts, self->cancellable, error);
  if (predictions == NULL)
    return FALSE;

  /* All the masks for the points, and the first for the box. */
  float best = -G_MAXFLOAT;
  for (int i = 0; i < LB_NETWORK_MASKS + n_prompts - 1; i++)
    {
      const LbPrediction *prediction = &predictions[i / LB_NETWORK_MASKS];
      LbAutoProposal candidate = { stroke.prompt->label, view, prediction->side,
                                   prediction->masks[i % LB_NETWORK_MASKS] };
      float rating = rate (self, &stroke, &candidate, prediction->iou[i % LB_NETWORK_MASKS])
                     - (i == LB_NETWORK_MASKS ? BOX_COST : 0);

      if (i == 0 || rating > best)
        {
          best = rating;
          *proposal = candidate;
        }
    }

  const float *logits = proposal->logits;
  gsize count = (gsize) proposal->side * proposal->side;
  proposal->logits = lb_try_new (float, count, error);
  return proposal->logits != NULL && memcpy (proposal->logits, logits, count * sizeof *logits);
}

void
lb_auto_proposal_clear (LbAutoProposal *self)
{
  g_clear_pointer (&self->logits, g_free);
}
