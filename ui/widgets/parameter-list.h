/* A row for each setting of an operation, made from its GParamSpecs and bound to it. */
#pragma once

#include "ops/operation.h"

#include <adwaita.h>

#define LB_TYPE_PARAMETER_LIST (lb_parameter_list_get_type ())
G_DECLARE_FINAL_TYPE (LbParameterList, lb_parameter_list, LB, PARAMETER_LIST, AdwBin)

/* NULL empties the list. */
void lb_parameter_list_set_operation (LbParameterList *self, LbOperation *operation);
