/* The graphics cards in this computer, whether or not a driver offers them. */
#pragma once

#include <glib.h>

/* PCI's numbers, which OpenCL's drivers give too. */
typedef enum
{
  LB_VENDOR_AMD = 0x1002,
  LB_VENDOR_NVIDIA = 0x10de,
  LB_VENDOR_INTEL = 0x8086,
} LbVendor;

gboolean lb_has_card (LbVendor vendor);
