struct Light {
    vec3 color;
    float power;
};
uniform Light light;
