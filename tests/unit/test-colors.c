/* Sample colours: the CSV as people save it, and picking them from an image. */
#include "io/color-csv.h"

#include <glib/gstdio.h>

static const guint8 two_colors[] = { 12, 0, 255, 200, 180, 40 };

static const char *const readable[] = {
  "12,0,255\n200,180,40",
  "r,g,b\r\n12,0,255\r\n200,180,40\r\n",
  "12,0,255\r200,180,40\r\x1a",
  "\ufeff12;0;255\n\n;;\n 200 ; 180 ; 40 ;\n",
  "Blue\tRED\tgreen\n255\t12\t0\n40\t200\t180\n",
  "Grains, lot 7 (Gr\xfcn)\n\n  12   0 255\n200\t180  40 \n",
  "Red, green and blue of 2 grains\nsep=;\nB;G;R\n255,0;0,0;12,0\n40,0;180,0;200,0\n",
  ",r,g,b\n0,12.0,0.0,255.0\n5,200.0,180.0,40.0\n",
  "#,R (0-255),mean_g,blueValue\n1,12,0,255\n2,200,180,40\n",
  "\"b\",\"g\",\"r\"\n\"1\",255,0,12\n\"2\",40,180,200\n",
  "# b g r\n2.55e+02 0e+00 1.2e+01\n# 1 2 3\n4e1 1.8E2 +200\n",
  "1,12,0,255\n2,200,180,40\n",
  "#0C00FF,12,0,255\n#picked later\n#C8B428，２００，180，\u00a040\n",
  "#0c00ff\n#C8B428\n",
  "r,g,b\n#0c00ff\n200,180,40\n",
  "12;0;255\n# then #ffffff\n#c8b428ff;;\n",
  "id,name,color\n1,sky,#0c00ff\n2,corn,\"#c8b428\"\n",
  "#0c00ff sky\n#c8b428 corn 7\n",
  "12,0,255,255\n200,180,40,255\n",
  "\"sky, 3;4;5\n\"\"pale\"\"\",12,0,255\n'tis corn,200,180,40\n",
  "x,y,r,g,b,a\n300,400,12,0,255,9\nx,y,r,g,b,a\n1,2,200,180,40,9\n",
};

static const struct
{
  const char *text, *message;
} unreadable[] = {
  { "", "holds no colors" },
  { "r,g,b\n", "holds no colors" },
  { "r,g,b\r\n1,2,3\r\n\r\n4,256,6\r\n", "line 4: “256”" },
  { "1,2,3\n-1,2,3\n", "line 2: “-1”" },
  { "0.1,0.5,1.0\n", "line 1: “0.1”" },
  { "r,g,b\n#DIV/0!,2,3\n4,5,6\n", "line 2: “#DIV/0!”" },
  { "1,x,3\n4,5,6\n", "line 1: “x”" },
  { "r,g,b\nnan,nan,3\n4,5,6\n", "line 2: “nan”" },
  { "\"a\nb\",1,2,3\nc,4,5\n", "line 3: a color needs three" },
  { "1,2,3\n4,,6\n", "line 2: a color needs three" },
  { "1,2,3\n4,5,0,6\n", "line 2: the row has more" },
  { "9,2,3,4\n5,6,7,8\n", "line 1: it is unclear" },
  { "blue,green,rde\n1,2,3\n", "line 1: the header" },
  { "r,g,b,R\n1,2,3,4\n", "line 1: the header" },
};

static void
assert_two_colors (LbImage *colors)
{
  g_assert_nonnull (colors);
  g_assert_cmpmem (colors->data, lb_image_info_bytes (&colors->info), two_colors,
                   sizeof two_colors);
}

static void
test_readable (void)
{
  for (guint i = 0; i < G_N_ELEMENTS (readable); i++)
    {
      g_test_message ("Text %u", i);
      g_autoptr (GError) error = NULL;
      g_autoptr (LbImage) colors =
          lb_colors_parse (readable[i], strlen (readable[i]), "a.csv", &error);
      g_assert_no_error (error);
      assert_two_colors (colors);
    }

  gsize length;
  g_autofree char *wide = g_convert (readable[4], -1, "UTF-16", "UTF-8", NULL, &length, NULL);
  g_autoptr (LbImage) colors = lb_colors_parse (wide, length, "a.csv", NULL);
  assert_two_colors (colors);
}

static void
test_unreadable (void)
{
  for (guint i = 0; i < G_N_ELEMENTS (unreadable); i++)
    {
      g_autoptr (GError) error = NULL;
      g_assert_null (
          lb_colors_parse (unreadable[i].text, strlen (unreadable[i].text), "a.csv", &error));
      g_test_message ("%s", error->message);
      g_assert_nonnull (strstr (error->message, "a.csv"));
      g_assert_nonnull (strstr (error->message, unreadable[i].message));
    }
}

static void
test_damage_gives_colors_or_an_error (void)
{
  static const char hazards[] = "\0\n\r\t ,;\"'#.e-09r\xc2\xef\xff";
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  for (guint round = 0; round < 5000; round++)
    {
      const char *whole = readable[round % G_N_ELEMENTS (readable)];
      int length = g_rand_int_range (random, 1, (int) strlen (whole) + 1);
      g_autofree char *text = g_memdup2 (whole, length);
      for (guint i = 0; i < round % 4; i++)
        text[g_rand_int_range (random, 0, length)] =
            hazards[g_rand_int_range (random, 0, sizeof hazards)];

      g_autoptr (GError) error = NULL;
      g_autoptr (LbImage) colors = lb_colors_parse (text, length, "a.csv", &error);
      g_assert_true (colors ? colors->info.extent.width > 0
                            : g_utf8_validate (error->message, -1, NULL));
    }
}

static LbImage *
row_of (const guint8 *samples, int width, int channels)
{
  g_autoptr (GBytes) bytes = g_bytes_new (samples, (gsize) width * channels);
  return lb_image_new (width, 1, 1, channels, LB_SAMPLE_UINT8, bytes, NULL);
}

static void
test_picked_colors_survive_saving (void)
{
  g_autoptr (LbImage) image =
      row_of ((guint8[]){ 12, 0, 255, 1, 2, 3, 12, 0, 255, 200, 180, 40 }, 4, 3);
  g_autoptr (LbImage) strokes = row_of ((guint8[]){ 1, 0, 255, 2 }, 4, 1);
  g_autoptr (LbImage) picked = lb_colors_pick (image, strokes, NULL);
  assert_two_colors (picked);

  g_autofree char *folder = g_dir_make_tmp (NULL, NULL);
  g_autofree char *path = g_build_filename (folder, "grains.csv", NULL);
  g_assert_true (lb_colors_save (picked, path, NULL));
  g_autoptr (LbImage) loaded = lb_colors_load (path, NULL);
  assert_two_colors (loaded);
  g_remove (path);
  g_rmdir (folder);

  g_autoptr (GError) error = NULL;
  g_autoptr (LbImage) blank = row_of ((guint8[4]){ 0 }, 4, 1);
  g_assert_null (lb_colors_pick (image, blank, &error));
  g_assert_error (error, LB_ERROR, LB_ERROR_INVALID);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/colors/readable", test_readable);
  g_test_add_func ("/colors/unreadable", test_unreadable);
  g_test_add_func ("/colors/damage", test_damage_gives_colors_or_an_error);
  g_test_add_func ("/colors/pick-and-save", test_picked_colors_survive_saving);
  return g_test_run ();
}
