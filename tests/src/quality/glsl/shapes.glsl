// Rays against simple shapes. Each function replaces `hit` if its shape is nearer.
#pragma once

struct Ray { vec3 origin; vec3 direction; };
struct Hit { float distance; vec3 normal; int material; };

// A scene's own materials count up from 0.
const int SKY = -1, OBJECT = -2, LAMP = -3;
const float PI = 3.14159265;

void consider(inout Hit hit, float distance, vec3 normal, int material) {
    if (distance > 0.0 && distance < hit.distance) hit = Hit(distance, normal, material);
}

// A disc at height 0, which ends short of the far plane.
void ground(Ray ray, inout Hit hit, int material) {
    float distance = -ray.origin.y / ray.direction.y;
    if (length(ray.origin.xz + distance * ray.direction.xz) < 90.0) consider(hit, distance, vec3(0, 1, 0), material);
}

void sphere(Ray ray, inout Hit hit, vec3 centre, float radius, int material) {
    float along = dot(centre - ray.origin, ray.direction);
    vec3 miss = ray.origin + along * ray.direction - centre;
    float inside = radius * radius - dot(miss, miss), back = sqrt(max(inside, 0.0));
    if (inside > 0.0) consider(hit, along - back, (miss - back * ray.direction) / radius, material);
}

void box(Ray ray, inout Hit hit, vec3 centre, vec3 reach, int material) {
    vec3 middle = (centre - ray.origin) / ray.direction, span = abs(reach / ray.direction);
    vec3 enter = middle - span, leave = middle + span;
    float distance = max(enter.x, max(enter.y, enter.z));
    if (distance < min(leave.x, min(leave.y, leave.z))) {
        consider(hit, distance, -sign(ray.direction) * step(vec3(distance), enter), material);
    }
}

// A cylinder with open ends.
void rod(Ray ray, inout Hit hit, vec3 from, vec3 to, float radius, int material) {
    vec3 axis = normalize(to - from), offset = ray.origin - from;
    vec3 start = offset - axis * dot(offset, axis), heading = ray.direction - axis * dot(ray.direction, axis);
    float along = -dot(start, heading) / dot(heading, heading);
    vec3 miss = start + along * heading;
    float inside = radius * radius - dot(miss, miss);
    float distance = along - sqrt(max(inside, 0.0) / dot(heading, heading));
    float height = dot(offset + distance * ray.direction, axis);
    if (inside > 0.0 && height > 0.0 && height < length(to - from)) {
        consider(hit, distance, (start + distance * heading) / radius, material);
    }
}

// Flat bars in a rectangle that faces z. `across` counts them, and `fill` is the share that they cover.
void bars(Ray ray, inout Hit hit, vec3 centre, vec2 reach, vec2 across, float fill, int material) {
    float distance = (centre.z - ray.origin.z) / ray.direction.z;
    vec2 at = ray.origin.xy + distance * ray.direction.xy - centre.xy;
    if (all(lessThan(abs(at), reach)) && fract(dot(at, across)) < fill) {
        consider(hit, distance, vec3(0, 0, -sign(ray.direction.z)), material);
    }
}
