layout(std140) uniform Camera {
    mat4 view;
    float zoom;
} camera;
