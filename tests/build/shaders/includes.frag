#include "level.glsl"
