// Finds each pixel's material.
#include "../mend.glsl"
#include "material.glsl"

uniform sampler2D color;
uniform sampler2D albedo;
uniform bool has_albedo;

out vec4 material;

// Light is colour over albedo, and must fit a half float.
const float DARKEST = 0.01;
// A glow is this many times brighter than what is around it, in a window this wide.
const float CONTRAST = 8.0;
const int WIDTH = 9;
// A longer outline is not that of a compact patch, even one that fills half of the window.
const int LONGEST_OUTLINE = 28;

float level_at(ivec2 pixel) {
    return dot(fetch_color(color, pixel).rgb, vec3(1.0));
}

// Whether every other pixel of every other row of the window at `first` is bright. What lies between those can only be
// thin, and so the test below would fail too, at three times the cost.
bool is_bright_throughout(ivec2 first, float least) {
    bool is_bright = true;
    for (int y = 0; y < WIDTH && is_bright; y += 2) {
        float dimmest = level_at(first + ivec2(0, y));
        for (int x = 2; x < WIDTH; x += 2) dimmest = min(dimmest, level_at(first + ivec2(x, y)));
        is_bright = dimmest > least;
    }
    return is_bright;
}

// Whether a pixel is in a bright patch too compact to be chance, since noise scatters its bright samples.
bool glows(ivec2 pixel) {
    float least = level_at(pixel) / CONTRAST;
    float beside = max(level_at(pixel - ivec2(1, 0)), level_at(pixel + ivec2(1, 0)));
    float above = max(level_at(pixel - ivec2(0, 1)), level_at(pixel + ivec2(0, 1)));
    if (!(least > 0.0 && min(beside, above) > least)) return false;

    ivec2 size = min(frame_size(), WIDTH), first = clamp(pixel - WIDTH / 2, ivec2(0), frame_size() - size);
    if (size == ivec2(WIDTH) && is_bright_throughout(first, least)) return false;
    // `recent` has a bit for each pixel so far, with the last one lowest.
    int area = 0, outline = 0, recent = 0;
    for (int y = 0; y < size.y && outline <= LONGEST_OUTLINE; y++) {
        for (int x = 0; x < size.x; x++) {
            int bright = int(level_at(first + ivec2(x, y)) > least);
            if (x > 0) outline += bright ^ (recent & 1);
            if (y > 0) outline += bright ^ ((recent >> (size.x - 1)) & 1);
            recent = ((recent << 1) | bright) & 0xffff;
            area += bright;
        }
    }
    // A square's outline, squared, is 16 times its area, and a disc's is 20 times.
    int around = size.x * size.y - area;
    return area >= 4 && around >= WIDTH && outline * outline <= 21 * min(area, around);
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec3 own = vec3(1.0);
    if (has_albedo && !is_sky(depth_at(pixel))) own = finite_or(texelFetch(albedo, pixel, 0), vec4(1.0)).rgb;
    if (own == vec3(0.0)) material = vec4(vec3(1.0), PASSED_THROUGH);
    else material = vec4(clamp(own, DARKEST, HALF_MAX), glows(pixel) ? GLOWING : LIT);
}
