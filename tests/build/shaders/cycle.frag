#include "cycle.glsl"
