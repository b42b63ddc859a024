uniform double scale;
uniform sampler1D ramp;
layout(rgba8) uniform image2D picture;
