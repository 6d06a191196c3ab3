/* Whatever the tags say, every frame ends up in exactly one place of exactly one stack. */
#include "io/formats/scans/dicom-series.h"

/* Most varieties are 0, so that few things vary at once, and those collide. */
static int
pick (GRand *random, int variety)
{
  return g_rand_int_range (random, 0, MAX (variety, 1));
}

static LbDicomFile *
random_file (GRand *random, const int *variety)
{
  LbDicomFile *file = g_new0 (LbDicomFile, 1);
  int count = 1 + pick (random, variety[0]);
  file->path = g_strdup ("file");
  file->info = lb_image_info ((LbExtent){ 2, 2, count }, 1, LB_SAMPLE_UINT8);
  file->header.instance = pick (random, 10 * variety[1]);
  file->header.stands_alone = pick (random, variety[2]) > 0;
  file->header.layout = pick (random, variety[3]) % (LB_DICOM_TILES + 1);
  file->header.matrix[0] = file->header.matrix[1] = 4;
  file->frames = g_new0 (LbDicomFrame, count);
  for (LbDicomFrame *frame = file->frames; frame < file->frames + count; frame++)
    {
      frame->axes[0][0] = frame->axes[1][1] = 1;
      frame->has_position = pick (random, variety[4]) == 0;
      frame->position[0] = 30 * pick (random, variety[5]);
      frame->position[2] = pick (random, 2 + variety[6]) + 6e-4 * pick (random, variety[7]);
      frame->traits[LB_TRAIT_ECHO] = pick (random, variety[8]);
      frame->acquisition = pick (random, variety[9]);
      frame->trigger = pick (random, variety[10]);
    }
  return file;
}

static void
check_stack (const LbDicomStack *stack, GHashTable *seen)
{
  const LbImageInfo *info = &stack->info;
  gboolean is_tiled = stack->is_tiled;
  gsize n_places = (gsize) info->extent.depth * info->n_time_points;
  g_assert_true (is_tiled || n_places == stack->planes.count);
  g_assert_true (info->geometry.spacing[2] > 0 && info->geometry.frame_interval >= 0);
  for (gsize i = 0; i < stack->planes.count; i++)
    {
      const LbDicomPlane *plane = &stack->planes.at[i];
      g_assert_true (g_hash_table_add (seen, (gpointer) plane->frame));
      g_assert_true (is_tiled ? plane->place < n_places : plane->place == i);
      if (!is_tiled && plane->frame->has_position)
        g_assert_cmpfloat_with_epsilon (plane->frame->position[2],
                                        stack->planes.at[i % info->extent.depth].frame->position[2],
                                        0.01);
    }
}

static void
test_every_frame_has_one_place (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (5);
  for (int trial = 0; trial < 20000; trial++)
    {
      int variety[11];
      for (gsize i = 0; i < G_N_ELEMENTS (variety); i++)
        variety[i] = pick (random, 3) == 0 ? pick (random, 6) : 0;
      g_autoptr (GPtrArray) files =
          g_ptr_array_new_with_free_func ((GDestroyNotify) lb_dicom_file_free);
      guint n_frames = 0;
      for (int left = 1 + pick (random, 14); left > 0; left--)
        {
          LbDicomFile *file = random_file (random, variety);
          n_frames += file->info.extent.depth;
          g_ptr_array_add (files, file);
        }

      g_autoptr (LbDicomStacks) all =
          lb_dicom_divide ((LbDicomFile **) files->pdata, files->len, NULL);
      g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
      for (guint i = 0; i < all->stacks->len; i++)
        check_stack (lb_dicom_stacks_get (all, i), seen);
      g_assert_cmpuint (g_hash_table_size (seen), ==, n_frames);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/dicom/every-frame-has-one-place", test_every_frame_has_one_place);
  return g_test_run ();
}
