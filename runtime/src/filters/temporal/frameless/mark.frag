// Marks the quads that are due in the stencil. The stencil test saves far more than a branch in the user's shader
// would: a GPU still starts, and keeps a place for, every fragment that only discards itself.
uniform usampler2D waits;

layout(location = 0) out vec4 color;
layout(location = 1) out float linear_depth;

void main() {
    if (texelFetch(waits, ivec2(gl_FragCoord.xy) >> 1, 0).r != 0u) discard;
    // What the user's shader discards is left as this.
    color = vec4(0.0);
    linear_depth = 0.0;
}
