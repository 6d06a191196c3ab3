/* Keeps clicks from going to a menu that has closed.
 *
 * After a layout, GTK 4.8 makes up a motion for the surface under the pointer, and sends it a frame
 * later even if that surface has been hidden since. The hidden popover then counts as being under
 * the pointer, and takes the next press. */
#pragma once

/* Call it once. From then on, a hidden surface of any window hears no motion. */
void lb_drop_stray_motions (void);
