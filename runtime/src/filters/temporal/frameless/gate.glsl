// Follows the user's fragment stage, whose `main` is renamed.
#undef main
#undef frameless_waits

uniform highp usampler2D frameless_waits;

void main() {
    // A `discard` alone need not stop the work that follows it, so that work is in the other branch.
    if (texelFetch(frameless_waits, ivec2(gl_FragCoord.xy) >> 1, 0).r != 0u) {
        discard;
    } else {
#if FRAMELESS_DEPTH
#line 1 "<`draw_reprojected` needs `layout(location = 1) out float linear_depth`>"
        linear_depth = 0.0;
#endif
        frameless_inner();
    }
}
