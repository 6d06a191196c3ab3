#include "network/memory-attention.h"

#include "core/memory.h"

#define NORM_EPSILON 1e-5f
#define PLACE_GAIN 0.1f
/* The longest wavelength of a sinusoidal code, over the shortest. */
#define WAVELENGTH_RANGE 10000.0

typedef struct
{
  LbAttention among_cells, to_memory;
  LbMlp mlp;
  LbNorm norms[3];
} Layer;

struct _LbMemoryAttention
{
  LbNetworkConfig config;
  Layer layers[LB_MAX_REPEATED_LAYERS];
  LbNorm last_norm;
  const LbTensor *ages; /* a row for each age from 1 on, and a last one for the given masks */
  LbLinear pointer_age;
};

LbMemoryAttention *
lb_memory_attention_load (LbLoader *loader, const LbNetworkConfig *config)
{
  LbMemoryAttention *self = g_new0 (LbMemoryAttention, 1);
  int channels = config->channels, narrow = config->memory_channels;
  self->config = *config;
  for (int i = 0; i < config->memory_layers; i++)
    {
      Layer *layer = &self->layers[i];
      lb_loader_enter (loader, "memory_attention.layers.%d.", i);
      layer->among_cells = lb_load_attention (loader, "self_attn", channels, channels, channels);
      layer->to_memory = lb_load_attention (loader, "cross_attn_image", channels, narrow, channels);
      layer->mlp = (LbMlp){ .depth = 2, .activation = ACTIVATION_RELU };
      layer->mlp.layers[0] =
          lb_load_linear (loader, "linear1", channels, config->memory_mlp_channels);
      layer->mlp.layers[1] =
          lb_load_linear (loader, "linear2", config->memory_mlp_channels, channels);
      lb_load_numbered_norms (loader, layer->norms, G_N_ELEMENTS (layer->norms), channels,
                              NORM_EPSILON);
    }
  lb_loader_enter (loader, "%s", "");
  self->last_norm = lb_load_norm (loader, "memory_attention.layer_norm", channels, NORM_EPSILON);
  self->ages = lb_load_rows (loader, "memory_temporal_positional_encoding",
                             config->remembered_masks, narrow);
  self->pointer_age =
      lb_load_linear (loader, "temporal_positional_encoding_projection_layer", channels, narrow);
  return self;
}

/* Channels come in pairs that share a frequency. */
static double
get_frequency (double range, int channel, int channels)
{
  return pow (range, -(double) (channel & ~1) / channels);
}

/* Half of each cell's channels code its row, and half its column, as sines and cosines. @scratch
 * has room for one more row than the grid. */
static LbTensor *
code_cells (LbPass *pass, float *scratch, int side, int channels, double first, double step,
            double range, gboolean column_leads)
{
  int half = channels / 2;
  float *line = scratch + (gsize) side * side * channels;
  for (int at = 0; at < side; at++)
    for (int i = 0; i < half; i++)
      line[at * half + i] =
          (float) (i % 2 ? cos : sin) ((first + at * step) * get_frequency (range, i, half));
  for (int cell = 0; cell < side * side; cell++)
    for (int part = 0; part < 2; part++)
      memcpy (scratch + (gsize) cell * channels + part * half,
              line + (part == column_leads ? cell / side : cell % side) * half,
              half * sizeof (float));
  return lb_pass_write (pass, lb_pass_give (pass, side * side, channels), scratch);
}

gboolean
lb_memory_places_init (LbMemoryPlaces *self, const LbNetworkConfig *config, LbPass *pass, int side,
                       GError **error)
{
  g_autofree float *scratch =
      lb_try_new (float, (gsize) (side + 1) * side * config->channels, error);
  if (scratch == NULL)
    return FALSE;

  double step = 2 * G_PI / side;
  self->side = side;
  self->cells =
      code_cells (pass, scratch, side, config->channels, step, step, WAVELENGTH_RANGE, FALSE);
  self->maps = code_cells (pass, scratch, side, config->memory_channels, step, step,
                           WAVELENGTH_RANGE, FALSE);
  self->rotations =
      code_cells (pass, scratch, side, config->channels, 0, 1, config->rope_theta, TRUE);
  return TRUE;
}

void
lb_memory_places_clear (LbMemoryPlaces *self)
{
  g_clear_pointer (&self->cells, lb_tensor_free);
  g_clear_pointer (&self->maps, lb_tensor_free);
  g_clear_pointer (&self->rotations, lb_tensor_free);
  self->side = 0;
}

/* The maps' cells, and after them the pointers, cut into rows as long as a cell's. */
typedef struct
{
  LbTensor *values;
  LbTensor *keys; /* the values, with where and when they were */
  int map_rows;
} Memory;

static void
append_map (const LbMemoryAttention *self, LbPass *pass, Memory *memory,
            const LbMemoryPlaces *places, LbRecollection past)
{
  g_autoptr (LbTensor) age = lb_pass_lend (pass, 1, self->ages->columns);
  lb_pass_copy (pass, age, 0, self->ages, (past.was_given ? self->ages->rows : past.age) - 1);
  g_autoptr (LbTensor) keys = lb_add (pass, past.map, 1, places->maps, 1);
  lb_add_to (pass, keys, age, 1, ACTIVATION_NONE);
  lb_pass_copy (pass, memory->keys, memory->map_rows, keys, 0);
  lb_pass_copy (pass, memory->values, memory->map_rows, past.map, 0);
  memory->map_rows += keys->rows;
}

static void
append_pointers (const LbMemoryAttention *self, LbPass *pass, Memory *memory,
                 const LbRecollection *past, int count)
{
  int channels = self->config.channels, half = channels / 2;
  int pieces = channels / self->config.memory_channels;
  g_autofree float *pointers = g_new (float, count *channels);
  g_autofree float *ages = g_new (float, count *pieces *channels);
  for (int i = 0; i < count; i++)
    memcpy (pointers + i * channels, past[i].pointer, channels * sizeof (float));
  for (int i = 0; i < half; i++)
    {
      double frequency =
          get_frequency (WAVELENGTH_RANGE, i, half) / (self->config.remembered_pointers - 1);
      for (int row = 0; row < count * pieces; row++)
        {
          int age = past[row / pieces].age;
          ages[row * channels + i] = (float) sin (age * frequency);
          ages[row * channels + half + i] = (float) cos (age * frequency);
        }
    }

  g_autoptr (LbTensor) values =
      lb_pass_write (pass, lb_pass_lend (pass, count * pieces, channels / pieces), pointers);
  g_autoptr (LbTensor) keys =
      lb_pass_write (pass, lb_pass_lend (pass, count * pieces, channels), ages);
  lb_tensor_replace (
      &keys, lb_linear_apply (&self->pointer_age, pass, lb_tensor_matrix (keys), ACTIVATION_NONE));
  lb_add_to (pass, keys, values, 1, ACTIVATION_NONE);
  lb_pass_copy (pass, memory->keys, memory->map_rows, keys, 0);
  lb_pass_copy (pass, memory->values, memory->map_rows, values, 0);
}

static Memory
gather_memory (const LbMemoryAttention *self, LbPass *pass, const LbMemoryPlaces *places,
               const LbRecollection *past, int count)
{
  int narrow = self->config.memory_channels, rows = count * (self->config.channels / narrow);
  for (int i = 0; i < count; i++)
    rows += past[i].map ? past[i].map->rows : 0;

  Memory memory = { lb_pass_lend (pass, rows, narrow), lb_pass_lend (pass, rows, narrow) };
  for (int i = 0; i < count; i++)
    if (past[i].map != NULL)
      append_map (self, pass, &memory, places, past[i]);
  append_pointers (self, pass, &memory, past, count);
  return memory;
}

/* Turns the first @rows by their cells' angles, so that a score depends on how far apart two are.
 */
static LbTensor *
project_and_rotate (const LbLinear *linear, LbPass *pass, const LbTensor *tokens, int rows,
                    const LbTensor *rotations)
{
  LbTensor *projected = lb_linear_apply (linear, pass, lb_tensor_matrix (tokens), ACTIVATION_NONE);
  AddParams params = { projected->columns, rotations->rows };
  LB_LAUNCH_GLUE (pass, "rotate_pairs", params, projected->columns / 2, rows, 1, rotations->buffer,
                  projected->buffer);
  return projected;
}

/* With one head, the values can be mixed first, while they are narrow, and projected afterwards. */
static void
attend (const LbAttention *attention, LbPass *pass, LbTensor *cells, const LbTensor *normed,
        Memory memory, const LbTensor *rotations)
{
  g_autoptr (LbTensor) queries =
      project_and_rotate (&attention->query, pass, normed, normed->rows, rotations);
  g_autoptr (LbTensor) keys =
      project_and_rotate (&attention->key, pass, memory.keys, memory.map_rows, rotations);
  g_autoptr (LbTensor) mixed =
      lb_attend (pass, lb_tensor_matrix (queries), lb_tensor_matrix (keys),
                 lb_tensor_matrix (memory.values), 1 / sqrtf (keys->columns));
  lb_tensor_replace (
      &mixed, lb_linear_apply (&attention->value, pass, lb_tensor_matrix (mixed), ACTIVATION_NONE));
  lb_linear_add (&attention->output, pass, mixed, cells);
}

LbTensor *
lb_memory_attention_run (const LbMemoryAttention *self, LbPass *pass, const LbTensor *features,
                         const LbMemoryPlaces *places, const LbRecollection *past, int count)
{
  Memory memory = gather_memory (self, pass, places, past, count);
  g_autoptr (LbTensor) cells = lb_add (pass, features, 1, places->cells, PLACE_GAIN);
  g_autoptr (LbTensor) normed = NULL;
  for (const Layer *layer = self->layers; layer < self->layers + self->config.memory_layers;
       layer++)
    {
      lb_tensor_replace (&normed, lb_norm_apply (&layer->norms[0], pass, cells, ACTIVATION_NONE));
      attend (&layer->among_cells, pass, cells, normed, (Memory){ normed, normed, normed->rows },
              places->rotations);
      lb_tensor_replace (&normed, lb_norm_apply (&layer->norms[1], pass, cells, ACTIVATION_NONE));
      attend (&layer->to_memory, pass, cells, normed, memory, places->rotations);
      lb_tensor_replace (&normed, lb_norm_apply (&layer->norms[2], pass, cells, ACTIVATION_NONE));
      lb_mlp_add (&layer->mlp, pass, normed, cells);
    }
  lb_tensor_free (memory.keys);
  lb_tensor_free (memory.values);
  lb_tensor_replace (&normed, lb_norm_apply (&self->last_norm, pass, cells, ACTIVATION_NONE));
  return lb_pass_keep (pass, normed);
}
