/* The whole public interface of liblevelbrush. */
#pragma once

#include <levelbrush/device.h>
#include <levelbrush/error.h>
#include <levelbrush/image.h>
#include <levelbrush/job.h>
#include <levelbrush/operation.h>
#include <levelbrush/segmentation.h>
#include <levelbrush/table.h>
