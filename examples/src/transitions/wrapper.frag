// What a shader of gl-transitions may use, around its unchanged text. Our own names are long, to stay out of its way.
uniform float progress;
uniform float ratio;
uniform sampler2D transitionFrom;
uniform sampler2D transitionTo;
// The middle part of the second photo that has the shape of the first.
uniform vec2 transitionCrop;

vec4 getFromColor(vec2 at) {
    return texture(transitionFrom, at);
}

vec4 getToColor(vec2 at) {
    return texture(transitionTo, 0.5 + (at - 0.5) * transitionCrop);
}

// The format is WebGL 1's GLSL, where a lookup is `texture2D`, and `texture` is a name that a shader may take.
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
