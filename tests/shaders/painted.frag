uniform sampler2D paint;

in vec3 world_normal;
in vec2 paint_uv;
out vec4 color;

void main() {
    float light = 0.1 + max(dot(normalize(world_normal), vec3(0.48, 0.8, 0.36)), 0.0);
    color = vec4(light * texture(paint, paint_uv).rgb, 1.0);
}
