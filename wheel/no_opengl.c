/* Debian's OpenCV names these for its OpenGL textures, which fovea never makes. Linking them from libGLX would need
 * libX11, which auditwheel leaves to the user's system and which servers lack. OpenCV takes null as "no OpenGL". */
#include <stddef.h>

void* glXGetCurrentContext(void) { return NULL; }
void* glXGetCurrentDisplay(void) { return NULL; }
void* glXGetProcAddressARB(const unsigned char* name) {
  (void)name;
  return NULL;
}
