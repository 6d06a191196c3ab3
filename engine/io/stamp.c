#include "io/stamp.h"

#include "io/format.h"
#include "io/pixel-size.h"

#include <glib/gstdio.h>
#include <stdint.h>

void
lb_stamp_file (GString *stamp, const char *path)
{
  GStatBuf status;
  if (path != NULL && g_stat (path, &status) == 0)
    g_string_append_printf (stamp, "\n%jd %jd.%ld", (intmax_t) status.st_size,
                            (intmax_t) status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

/* Sums, which may wrap, since a folder may hold a million chunks in any order. */
typedef struct
{
  uintmax_t files, bytes, nanoseconds;
} Tally;

static void
tally_folder (Tally *tally, const char *folder)
{
  g_autoptr (GDir) entries = g_dir_open (folder, 0, NULL);
  for (const char *name; entries != NULL && (name = g_dir_read_name (entries)) != NULL;)
    {
      g_autofree char *path = g_build_filename (folder, name, NULL);
      GStatBuf status;
      if (g_stat (path, &status) != 0)
        continue;
      if (S_ISREG (status.st_mode))
        {
          tally->files++;
          tally->bytes += status.st_size;
          tally->nanoseconds +=
              (uintmax_t) status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec;
        }
      else if (S_ISDIR (status.st_mode) && !g_file_test (path, G_FILE_TEST_IS_SYMLINK))
        tally_folder (tally, path);
    }
}

static void
stamp_folder (GString *stamp, const char *folder)
{
  Tally tally = { 0 };
  tally_folder (&tally, folder);
  g_string_append_printf (stamp, "\nfolder %ju %ju %ju", tally.files, tally.bytes,
                          tally.nanoseconds);
}

static void
stamp_data_files (GString *stamp, const char *path)
{
  g_auto (LbSource) source = { .path = path };
  const LbFormat *format =
      lb_source_open (&source, NULL) ? lb_format_for_content (source.start, source.size) : NULL;
  g_auto (GStrv) files =
      format && format->list_data_files ? format->list_data_files (&source) : NULL;
  for (int i = 0; files != NULL && files[i] != NULL; i++)
    lb_stamp_file (stamp, files[i]);
}

/* By its value, as a text file of that name may just as well hold the user's own notes. */
static void
stamp_noted_size (GString *stamp, const char *path)
{
  LbNotedSize size = lb_noted_size_beside (path);
  char x[G_ASCII_DTOSTR_BUF_SIZE], y[G_ASCII_DTOSTR_BUF_SIZE];
  if (size.meters[0] > 0)
    g_string_append_printf (stamp, "\nnoted %s %s", g_ascii_dtostr (x, sizeof x, size.meters[0]),
                            g_ascii_dtostr (y, sizeof y, size.meters[1]));
}

void
lb_stamp_companions (GString *stamp, const char *path)
{
  if (path == NULL)
    return;

  stamp_noted_size (stamp, path);
  if (lb_format_for_folder (path) != NULL)
    stamp_folder (stamp, path);
  else if (g_regex_match_simple ("\\.mrxs$", path, G_REGEX_CASELESS | G_REGEX_RAW, 0))
    {
      /* A MIRAX file is a thumbnail; the slide is in the folder of its name. */
      g_autofree char *folder = g_strndup (path, strrchr (path, '.') - path);
      stamp_folder (stamp, folder);
    }
  else
    stamp_data_files (stamp, path);
}
