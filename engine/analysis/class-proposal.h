/* Class a few objects, and the others' classes follow from their size, shape and intensities. */
#pragma once

#include "analysis/measure.h"

#define LB_NO_CLASS (-1)

/* @classes has one for each row of @measurements, from 0 to below @n_classes. Each LB_NO_CLASS
 * becomes the likeliest of the classes that have an example. FALSE unless two have. */
gboolean lb_propose_classes (const LbMeasurements *measurements, int *classes, int n_classes);
