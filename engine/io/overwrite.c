#include "io/overwrite.h"

#include "io/folder.h"

#include <stdio.h>

GHashTable *
lb_inputs_new (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
}

void
lb_inputs_add (GHashTable *inputs, const char *path)
{
  char *id = path ? lb_path_identify (path) : NULL;
  if (id != NULL)
    g_hash_table_add (inputs, id);
}

gboolean
lb_inputs_contain (GHashTable *inputs, const char *path)
{
  g_autofree char *id = inputs ? lb_path_identify (path) : NULL;
  return id != NULL && g_hash_table_contains (inputs, id);
}

char *
lb_file_digest (const char *path)
{
  FILE *file = g_file_test (path, G_FILE_TEST_IS_REGULAR) ? fopen (path, "rbe") : NULL;
  if (file == NULL)
    return NULL;

  g_autoptr (GChecksum) sum = g_checksum_new (G_CHECKSUM_SHA256);
  guchar block[1 << 14];
  for (gsize size; (size = fread (block, 1, sizeof block, file)) > 0;)
    g_checksum_update (sum, block, (gssize) size);
  char *digest = ferror (file) ? NULL : g_strdup (g_checksum_get_string (sum));
  (void) fclose (file);
  return digest;
}

gboolean
lb_file_is_among (const char *path, const char *digests)
{
  g_autofree char *digest = digests ? lb_file_digest (path) : NULL;
  return digest != NULL && strstr (digests, digest) != NULL;
}

gboolean
lb_consent_check (const LbConsent *self, const char *path, GError **error)
{
  /* A pipe or a device is written to, not replaced. */
  if (self->is_forced || !g_file_test (path, G_FILE_TEST_IS_REGULAR))
    return TRUE;

  gboolean is_input = lb_inputs_contain (self->inputs, path);
  if (!is_input && (self->is_named || lb_file_is_among (path, self->digests)))
    return TRUE;

  g_autofree char *name = g_filename_display_name (path);
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_EXISTS,
               is_input ? _ ("Writing “%s” would replace an input.")
               : self->digests
                   ? _ ("“%s” has been changed elsewhere, and those changes would be lost.")
                   : _ ("“%s” is there already, and is not ours to replace."),
               name);
  return FALSE;
}

void
lb_known_file_set (LbKnownFile *self, const char *path, const char *digest)
{
  g_auto (LbKnownFile) old = *self;
  *self = (LbKnownFile){ path ? g_canonicalize_filename (path, NULL) : NULL, g_strdup (digest) };
}

void
lb_known_file_clear (LbKnownFile *self)
{
  g_clear_pointer (&self->path, g_free);
  g_clear_pointer (&self->digest, g_free);
}
