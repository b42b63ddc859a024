// Declares what a gl-transitions shader may use, includes that shader unchanged, and calls it. The wrapper's own names
// start with `transition`, so that they do not clash with the shader's.
uniform float progress;
uniform float ratio;
uniform sampler2D transitionFrom;
uniform sampler2D transitionTo;
// The fraction of the second photo, along each axis, that is left when it is cropped to the shape of the first.
uniform vec2 transitionCrop;

vec4 getFromColor(vec2 at) {
    return texture(transitionFrom, at);
}

vec4 getToColor(vec2 at) {
    return texture(transitionTo, 0.5 + (at - 0.5) * transitionCrop);
}

// Transitions are written in WebGL 1's GLSL, where the lookup is `texture2D` and a shader may name a variable `texture`.
vec4 transitionTexture(sampler2D image, vec2 at) {
    return texture(image, at);
}
#define texture2D transitionTexture
#define texture transitionTexture

#include "TRANSITION_FILE"

in vec2 uv;
out vec4 transitionColor;

void main() {
    transitionColor = transition(uv);
}
