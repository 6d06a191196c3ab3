/* Classifies many pictures on several threads, which share the device's context and the colour
 * table. Each has its own queue and pinned buffers, so reading, copying and computing overlap. */
#pragma once

#include "ops/job.h"

/* The callbacks run on the stream's threads, several at once and in no fixed order. */
typedef struct
{
  guint count;
  LbImage *(*read) (guint index, gpointer data, GError **error);
  /* @mask may be kept, with a reference. */
  gboolean (*write) (guint index, LbImage *mask, gpointer data, GError **error);
  /* Hears of a picture that could not be read, classified or written; the others go on. Without it,
   * the first failure ends the stream and is its error. */
  void (*failed) (guint index, const GError *error, gpointer data);
  gpointer data;
  /* @read gives pictures in pinned memory, as a camera's driver does, so they need no staging. */
  gboolean is_pinned;
} LbImageStream;

typedef struct
{
  LbDevice *device;     /* the CPU, if any thread fell back to it */
  guint64 device_bytes; /* the most that the threads held, together */
  double seconds;       /* while any thread was classifying, without reading and writing */
} LbImageStreamReport;

/* @job gives the device and the memory limit, which the threads divide, takes progress and
 * warnings, and cancels the stream. @classify is a "classify" operation. @threads of 0 chooses. */
gboolean lb_image_stream_classify (LbJob *job, LbOperation *classify, const LbImageStream *stream,
                                   int threads, LbImageStreamReport *report, GError **error);
