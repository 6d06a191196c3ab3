/* What the window shows until something is open. */
#pragma once

#include <adwaita.h>

#define LB_TYPE_WELCOME_PAGE (lb_welcome_page_get_type ())
G_DECLARE_FINAL_TYPE (LbWelcomePage, lb_welcome_page, LB, WELCOME_PAGE, AdwBin)
