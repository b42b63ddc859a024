// What the draws of the filters that are not per-pixel share.
#pragma once
#include <uniformly/picture.glsl>
#include "channels.glsl"

out vec4 color;
