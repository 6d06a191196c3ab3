/* A model is an operation that turns strokes into objects by moving a contour. It supplies a
 * solver; ops/evolution.h runs it. */
#pragma once

#include "core/range.h"
#include "ops/job.h"
#include "ops/operation.h"
#include "ops/snapshot.h"

/* All maps have the image's extent. At least one object is in strokes, start or accepted. */
typedef struct
{
  LbImage *image;     /* one time point */
  LbTileMap *strokes; /* all of them, old and new; may be NULL */
  LbTileMap *start;   /* a first contour, as labels; may be NULL */

  /* For a correction, else NULL: the labels so far, and the strokes that they already answer.
   * Only what the newer strokes and the first contour reach may change. */
  LbTileMap *accepted;
  LbTileMap *solved_strokes;
  LbTileMap *accepted_phi; /* may be NULL even then, or disagree where labels were edited */

  GArray *locked; /* of LbLabel, or NULL: objects of accepted that neither gain nor lose a pixel */
  LbBox region;   /* unless empty, nothing changes outside it: one slice, say */

  GObject
      *cache; /* or NULL; a model keeps in its data what may speed up later runs on this image */
} LbProblem;

/* Copies take references. */
void lb_problem_copy (const LbProblem *from, LbProblem *to);
void lb_problem_clear (LbProblem *self);
gboolean lb_problem_check (const LbProblem *self, GError **error);
/* Says that nothing is painted, and returns FALSE. */
gboolean lb_fail_without_object (GError **error);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (LbProblem, lb_problem_clear)

/* One step of the work that can be done before a stroke comes. */
typedef struct
{
  LbBox view;  /* where it may come */
  double x, y; /* where it is likeliest; the first steps serve this place */
  int step;    /* from 0 */
} LbPreparation;

/* The first member of a model's own solver. */
typedef struct
{
  gint64 steps;  /* taken so far */
  gboolean done; /* the contour rests, or has taken the steps asked for */
  double pace;   /* unless 0, the next steps are for the eye: where watched, this many a second */
} LbSolver;

#define LB_TYPE_MODEL (lb_model_get_type ())
GType lb_model_get_type (void);

typedef struct
{
  LbOperation parent_instance;
  /* The problem as parameters ("seeds", "init", "split"), for lb_job_run(). */
  LbImage *seeds, *init;
  gboolean split;
} LbModel;

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbModel, g_object_unref)

/* Solvers read parameters from @settings, a private copy of the model that stays valid until the
 * next retune. They need not enforce locked and region: the evolution does so on every snapshot. */
typedef struct
{
  LbOperationClass parent_class;

  /* @problem outlives the solver. After a device error everything starts again on the CPU. */
  LbSolver *(*start) (LbModel *self, LbModel *settings, LbJob *job, const LbProblem *problem,
                      GError **error);
  /* Takes from 1 to @max_steps steps, about 10 ms of work at most, and waits for the device. */
  gboolean (*advance) (LbSolver *solver, int max_steps, GError **error);
  /* A parameter changed: go on from the present contour with the new values. */
  gboolean (*retune) (LbSolver *solver, LbModel *settings, GError **error);
  /* Sets the snapshot's phi and labels, sharing unchanged tiles with the last snapshot. */
  gboolean (*snapshot) (LbSolver *solver, LbSnapshot *snapshot, GError **error);
  /* Optional, for 2D: sets the snapshot's device fields to new buffers instead. FALSE declines. */
  gboolean (*share) (LbSolver *solver, LbSnapshot *snapshot);
  void (*free) (LbSolver *solver);
  /* Optional. Tells @job what to expect, before the start. */
  void (*announce) (LbModel *self, const LbProblem *problem, LbJob *job);

  /* Optional. For a model that strokes do not bind: which way it pushes its contour, outwards if
   * positive. Such a contour must start on the near side of the edge that is to stop it. */
  double (*get_push) (LbModel *self);
  /* Optional. For a model whose phi is worth a look: the value that it levels off at. */
  double (*get_phi_height) (LbModel *self);
  /* Optional. Chooses the settings that suit painting by hand: small dabs, on images of any range.
   */
  void (*suit_painting) (LbModel *self);
  /* Optional. Makes it look only at the values that the user's contrast shows, or with NULL at all.
   */
  void (*follow_contrast) (LbModel *self, const LbRange *range);

  /* Both or neither, for a model that consults the network. The first does one step for @image, and
   * past the last returns FALSE with no error. The second chooses among the readings of the newest
   * stroke: 0 is the model's own choice, and higher numbers wrap round. */
  gboolean (*prepare) (LbModel *self, LbImage *image, const LbPreparation *preparation, LbJob *job,
                       GError **error);
  void (*choose_reading) (LbModel *self, int reading);
} LbModelClass;

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbModelClass, g_type_class_unref)

#define LB_MODEL(object) G_TYPE_CHECK_INSTANCE_CAST (object, LB_TYPE_MODEL, LbModel)
#define LB_IS_MODEL(object) G_TYPE_CHECK_INSTANCE_TYPE (object, LB_TYPE_MODEL)
#define LB_MODEL_CLASS(klass) G_TYPE_CHECK_CLASS_CAST (klass, LB_TYPE_MODEL, LbModelClass)
#define LB_MODEL_GET_CLASS(object) G_TYPE_INSTANCE_GET_CLASS (object, LB_TYPE_MODEL, LbModelClass)

/* 0 where its class has none. */
static inline double
lb_model_get_phi_height (LbModel *self)
{
  const LbModelClass *klass = LB_MODEL_GET_CLASS (self);
  return klass->get_phi_height ? klass->get_phi_height (self) : 0;
}

/* Fills a zeroed @problem from the "seeds", "init" and "split" parameters. */
gboolean lb_model_make_problem (LbModel *self, LbImage *input, LbProblem *problem, GError **error);
