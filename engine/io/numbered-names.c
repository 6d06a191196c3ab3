#include "io/numbered-names.h"

/* More than so many files are slices, whatever the letter before their number. */
#define MAX_CHANNEL_FILES 8
#define MAX_NUMBERS 32

/* In the order of sorting. */
typedef enum
{
  ROLE_POSITION,
  ROLE_TIME,
  ROLE_CHANNEL,
  ROLE_SLICE,
  N_ROLES,
} Role;

typedef struct
{
  const char *path;
  guint64 numbers[MAX_NUMBERS];
} Name;

typedef struct
{
  int count;
  Role roles[MAX_NUMBERS];
  int only_slice; /* the one number that counts slices; negative where several do */
} Scheme;

static char *
parse_name (const char *path, guint64 numbers[MAX_NUMBERS])
{
  g_autofree char *name = g_path_get_basename (path);
  GString *pattern = g_string_new (NULL);
  int count = 0;
  for (char *at = name; *at != '\0';)
    if (g_ascii_isdigit (*at) && count < MAX_NUMBERS)
      {
        numbers[count++] = g_ascii_strtoull (at, &at, 10);
        g_string_append_c (pattern, '/');
      }
    else
      g_string_append_c (pattern, g_ascii_tolower (*at++));
  return g_string_free (pattern, FALSE);
}

char *
lb_name_pattern (const char *path)
{
  guint64 numbers[MAX_NUMBERS];
  return parse_name (path, numbers);
}

/* By the last word of the text before a number; N_ROLES where that means nothing. */
static Role
role_after (const char *text)
{
  static const char *const words[N_ROLES][9] = {
    [ROLE_POSITION] = { "p", "pos", "position", "s", "scene", "series", "xy", "field" },
    [ROLE_TIME] = { "t", "tp", "time", "frame" },
    [ROLE_CHANNEL] = { "c", "ch", "chan", "channel", "w" },
    [ROLE_SLICE] = { "z", "slice", "plane" },
  };
  const char *end = text + strlen (text);
  end -= end > text && strchr ("_-= ", end[-1]) != NULL;
  const char *start = end;
  while (start > text && g_ascii_isalpha (start[-1]))
    start--;

  g_autofree char *word = g_strndup (start, end - start);
  Role role = 0;
  while (role < N_ROLES && !g_strv_contains (words[role], word))
    role++;
  return role;
}

/* Counts no further than one beyond MAX_CHANNEL_FILES. */
static int
count_values (const Name *names, guint count, int place)
{
  guint64 seen[MAX_CHANNEL_FILES + 1];
  int n_seen = 0;
  for (guint i = 0; i < count && n_seen <= MAX_CHANNEL_FILES; i++)
    {
      int match = 0;
      while (match < n_seen && seen[match] != names[i].numbers[place])
        match++;
      if (match == n_seen)
        seen[n_seen++] = names[i].numbers[place];
    }
  return n_seen;
}

static Scheme
find_scheme (const Name *names, guint count)
{
  g_autofree char *pattern = lb_name_pattern (names[0].path);
  g_auto (GStrv) texts = g_strsplit (pattern, "/", -1);
  Scheme scheme = { (int) g_strv_length (texts) - 1, .only_slice = -1 };
  gboolean is_named[N_ROLES + 1] = { FALSE }, varies[MAX_NUMBERS] = { FALSE };
  for (int place = 0; place < scheme.count; place++)
    {
      int values = count_values (names, count, place);
      Role role = role_after (texts[place]);
      varies[place] = values > 1;
      if (!varies[place] || (role == ROLE_CHANNEL && values > MAX_CHANNEL_FILES))
        role = N_ROLES;
      scheme.roles[place] = role;
      is_named[role] = TRUE;
    }

  /* Alone, "s2" and "t2" only count the files. */
  int n_slice_numbers = 0;
  for (int place = 0; place < scheme.count; place++)
    {
      Role *role = &scheme.roles[place];
      if (*role == N_ROLES || (*role == ROLE_TIME && !is_named[ROLE_SLICE])
          || (*role == ROLE_POSITION && !is_named[ROLE_SLICE] && !is_named[ROLE_TIME]))
        *role = ROLE_SLICE;
      if (*role == ROLE_SLICE && varies[place])
        scheme.only_slice = ++n_slice_numbers == 1 ? place : -1;
    }
  return scheme;
}

/* By the roles up to @last. */
static int
compare_to (const Name *a, const Name *b, const Scheme *scheme, Role last)
{
  for (Role role = 0; role <= last; role++)
    for (int i = 0; i < scheme->count; i++)
      if (scheme->roles[i] == role && a->numbers[i] != b->numbers[i])
        return a->numbers[i] < b->numbers[i] ? -1 : 1;
  return 0;
}

static int
compare_names (gconstpointer a, gconstpointer b, gpointer scheme)
{
  return compare_to (a, b, scheme, ROLE_SLICE);
}

/* How many from the first on agree with it in the roles up to @last. */
static guint
run_length (const Name *names, guint count, const Scheme *scheme, Role last)
{
  guint length = 1;
  while (length < count && compare_to (names, names + length, scheme, last) == 0)
    length++;
  return length;
}

static gboolean
runs_are_equal (const Name *names, guint count, const Scheme *scheme, Role last, guint length)
{
  for (guint i = 0; i < count; i += length)
    if (run_length (names + i, count - i, scheme, last) != length)
      return FALSE;
  return TRUE;
}

static gboolean
has_gaps (const Name *names, guint depth, int place)
{
  for (guint z = 2; place >= 0 && z < depth; z++)
    if (names[z].numbers[place] - names[z - 1].numbers[place]
        != names[1].numbers[place] - names[0].numbers[place])
      return TRUE;
  return FALSE;
}

static void
add_sets (GPtrArray *sets, const Name *names, guint count, const Scheme *scheme)
{
  guint depth = run_length (names, count, scheme, ROLE_CHANNEL);
  guint per_time_point = run_length (names, count, scheme, ROLE_TIME);
  gboolean is_complete = runs_are_equal (names, count, scheme, ROLE_CHANNEL, depth)
                         && runs_are_equal (names, count, scheme, ROLE_TIME, per_time_point);

  /* Where files are missing, each stack stands alone rather than be taken for another. */
  for (guint first = 0, size; first < count; first += size)
    {
      size = is_complete ? count : run_length (names + first, count - first, scheme, ROLE_CHANNEL);
      if (!is_complete)
        depth = per_time_point = size;

      guint channels = per_time_point / depth;
      LbNumberedSet set = { (int) (size / per_time_point), (int) depth, (int) channels,
                            g_ptr_array_new_null_terminated (size, NULL, TRUE),
                            has_gaps (names + first, depth, scheme->only_slice) };
      for (guint i = 0; i < size; i++)
        {
          guint within = i % per_time_point;
          guint place = i - within + within % channels * depth + within / channels;
          g_ptr_array_add (set.paths, (gpointer) names[first + place].path);
        }
      g_ptr_array_add (sets, g_memdup2 (&set, sizeof set));
    }
}

static void
free_set (gpointer set)
{
  g_ptr_array_unref (((LbNumberedSet *) set)->paths);
  g_free (set);
}

GPtrArray *
lb_arrange_numbered (GPtrArray *paths)
{
  g_autofree Name *names = g_new0 (Name, paths->len);
  for (guint i = 0; i < paths->len; i++)
    {
      names[i].path = paths->pdata[i];
      g_free (parse_name (names[i].path, names[i].numbers));
    }
  Scheme scheme = find_scheme (names, paths->len);
  qsort_r (names, paths->len, sizeof *names, compare_names, &scheme);

  GPtrArray *sets = g_ptr_array_new_with_free_func (free_set);
  for (guint first = 0, count; first < paths->len; first += count)
    {
      count = run_length (names + first, paths->len - first, &scheme, ROLE_POSITION);
      add_sets (sets, names + first, count, &scheme);
    }
  return sets;
}
