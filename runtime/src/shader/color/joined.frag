// Runs several per-pixel filters in one draw. `JoinedShader` supplies these for each variant:
//   functions.glsl  the GLSL of the filters, each under names of its own
//   PASS_COUNT      how many filters there are
//   PASSES          one use of the macro `PASS` for each filter
//   OUTPUT_CURVES   the curves that the result may need
//   HAS_SHORTCUT    whether the usual case gets a branch of its own
//
// A uniform says which curve a conversion takes. A constant beside it says which it may take, so that the others are not
// compiled: a software driver runs both sides of a branch.
#include <uniformly/picture.glsl>

uniform sampler2D source;

// Every filter of the draw has an input of this size.
ivec2 size_of_source() {
    return textureSize(source, 0);
}

#ifdef PASSES
#include "functions.glsl"
#else
// The build checks the uniforms without a variant.
#define PASS_COUNT 1
#define PASSES
#define OUTPUT_CURVES 0
#define HAS_SHORTCUT 0
#endif

#include "mix.glsl"
#include "srgb.glsl"

struct Controls {
    int input_curve;
    float share;
    int mix_curve;
    bool is_copy;
};

uniform Controls passes[PASS_COUNT];
uniform int output_curve;

out vec4 color;

// The bits of `Curves`.
const int ENCODE = 1, DECODE = 2;

vec4 converted(vec4 value, int curve, int possible) {
    if ((possible & ENCODE) != 0 && curve == ENCODE) value.rgb = srgb_encode(value.rgb);
    if ((possible & DECODE) != 0 && curve == DECODE) value.rgb = srgb_decode(value.rgb);
    return value;
}

// Shows `share` of a filter's result over its finite input. The outcome is finite, as a filter drawn alone would read it.
vec4 shown(vec4 before, vec4 result, float share) {
#if HAS_SHORTCUT
    // The sum is finite only if each channel is, and its bits tell that.
    if (share >= 1.0 && floatBitsToUint(dot(abs(result), vec4(1.0))) < 0x7f800000u) return result;
#endif
    vec4 after = finite(result);
    // Most filters hand alpha on, which a compiler can see. It then leaves out all the work on alpha.
    after.a = have_same_alpha(before, result) ? before.a : after.a;
    return share < 1.0 ? mix_by_alpha(before, after, share) : after;
}

// A filter that is only arithmetic runs even while it is off, since a branch would cost more than it saves.
#define PASS(index, function, is_costly, input_curves, mix_curves, may_copy) \
    color = converted(color, passes[index].input_curve, input_curves); \
    if (index == 0 || input_curves != 0) color = finite(color); \
    if (!is_costly || passes[index].share > 0.0) { \
        vec4 result = may_copy && passes[index].is_copy ? color : function(color); \
        color = shown(converted(color, passes[index].mix_curve, mix_curves), result, passes[index].share); \
    }

void main() {
    color = texelFetch(source, ivec2(uv * vec2(textureSize(source, 0))), 0);
    PASSES
    color = converted(color, output_curve, OUTPUT_CURVES);
}
