// A turning dial that stays round at any size, under a sky that shows which way is up.
uniform vec2 size;
uniform float seconds;

in vec2 uv;
out vec4 color;

void main() {
    vec2 at = (2.0 * uv - 1.0) * size / min(size.x, size.y);
    float sweep = fract(atan(-at.x, -at.y) / 6.2831853 - 0.25 * seconds);
    vec3 backdrop = uv.y > 0.5 ? vec3(0.4, 0.6, 1.0) : vec3(0.2, 0.4, 0.2);
    color = vec4(length(at) < 0.8 ? vec3(1.0, sweep, 0.0) : backdrop, 1.0);
}
