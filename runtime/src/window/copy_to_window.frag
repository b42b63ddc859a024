// Sampling the screen decodes it. Not every window can encode, so none is asked to, and this shader does.
#include "../shader/color/srgb.glsl"

uniform sampler2D screen;

in vec2 uv;
out vec4 color;

void main() {
    // Some compositors would show the desktop through any lower alpha.
    color = vec4(srgb_encode(texture(screen, uv).rgb), 1.0);
}
