// Traces `SCENE`, with `samples` rays a pixel. The first ray gives all but colour and coverage.
#include <uniformly/motion.glsl>
#include "shapes.glsl"
#include "patterns.glsl"
#if SCENE == 0
#include "yard.glsl"
#elif SCENE == 1
#include "hall.glsl"
#elif SCENE == 2
#include "pier.glsl"
#elif SCENE == 3
#include "generated.glsl"
#elif SCENE == 4
#include "bands.glsl"
#else
#include "wires.glsl"
#endif

struct Pose {
    mat4 view_projection;
    mat3 rays;
    vec3 eye;
    vec3 object;
    vec3 lamp;
    vec3 sun;
    vec3 sunlight;
    float time;
};

uniform Pose now;
uniform Pose before;
uniform vec2 size;
uniform vec2 jitter;
uniform int samples;
uniform vec2 offsets[64];
// The angle that textures are filtered over.
uniform float texel_angle;
uniform float exposure;

layout(location = 0) out vec4 color;
layout(location = 1) out vec4 depth;
layout(location = 2) out vec4 motion;
layout(location = 3) out vec4 normal;
layout(location = 4) out vec4 albedo;
layout(location = 5) out vec4 coverage;

const Hit NOTHING = Hit(1e6, vec3(0.0), SKY);

struct Seen { Hit hit; vec3 point; vec3 albedo; vec3 color; bool in_moving_shadow; };

Seen look(Ray ray) {
    Hit hit = NOTHING;
    scenery(ray, hit);
    moving_object(Ray(ray.origin - now.object, ray.direction), hit);
    sphere(ray, hit, now.lamp, 0.035, LAMP);
    vec3 point = ray.origin + hit.distance * ray.direction;
    if (hit.material == SKY) return Seen(hit, point, vec3(1.0), sky(ray.direction), false);
    if (hit.material == LAMP) return Seen(hit, point, vec3(1.0), LAMP_COLOR, false);

    float footprint = texel_angle * hit.distance / sqrt(max(abs(dot(hit.normal, ray.direction)), 0.02));
    vec3 own = surface(hit.material, hit.material == OBJECT ? point - now.object : point, hit.normal, footprint);
    Hit blocker = NOTHING;
    vec3 lifted = point + 0.003 * hit.normal;
    scenery(Ray(lifted, now.sun), blocker);
    moving_object(Ray(lifted - now.object, now.sun), blocker);
    float sun = blocker.material == SKY ? max(dot(hit.normal, now.sun), 0.0) : 0.0;
    vec3 light = AMBIENT * (0.8 + 0.2 * hit.normal.y) + sun * now.sunlight;
    return Seen(hit, point, own, own * light, blocker.material == OBJECT && hit.material != OBJECT);
}

void describe(Seen seen, vec3 direction) {
    int material = seen.hit.material;
    vec4 point = material == SKY ? vec4(direction, 0.0) : vec4(seen.point, 1.0);
    vec3 moved = material == OBJECT ? now.object - before.object : material == LAMP ? now.lamp - before.lamp : vec3(0);
    vec4 clip = now.view_projection * point, clip_before = before.view_projection * (point - vec4(moved, 0.0));
    depth = vec4(material == SKY ? 1.0 : 0.5 + 0.5 * clip.z / clip.w);
    motion = vec4(motion_vector(clip, clip_before, Convention(false, false, false)), 0.0, 1.0);
    normal = vec4(material == SKY ? -direction : seen.hit.normal, 1.0);
    albedo = vec4(seen.albedo, 1.0);
}

void main() {
    color = coverage = vec4(0.0);
    for (int index = 0; index < samples; index++) {
        vec2 ndc = 2.0 * (gl_FragCoord.xy - jitter + offsets[index]) / size - 1.0;
        vec3 direction = normalize(now.rays * vec3(ndc, 1.0));
        Seen seen = look(Ray(now.eye, direction));
        if (index == 0) describe(seen, direction);
        float veil = 0.0;
#ifdef HAS_PARTICLES
        veil = particles(direction, now.time);
        seen.color = mix(seen.color, props.particle_color, veil);
#endif
        color += vec4(exposure * seen.color, 1.0);
        coverage += vec4(seen.hit.material == OBJECT, seen.in_moving_shadow, seen.hit.material == LAMP, veil);
    }
    color /= float(samples);
    coverage /= float(samples);
}
