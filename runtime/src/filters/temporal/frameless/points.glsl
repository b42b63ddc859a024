// Beside its colour, each pixel of the picture holds the point that it shows:
//
//   xy  where the point lies, in pixels from the centre. Motion of less than a pixel a frame adds up here.
//   z   its nearness: the distance from the far plane in the depth buffer, which a half float holds well.
//   w   1, or 0 in a hole, where no point is known.

// Lifts the nearness of far things out of a half float's denormals.
const float NEARNESS_SCALE = 256.0;

float depth_of(vec4 point) {
    return frame_convention.reversed ? point.z / NEARNESS_SCALE : 1.0 - point.z / NEARNESS_SCALE;
}

// What a change in depth adds to z.
float nearness_change(float depth_change) {
    return NEARNESS_SCALE * (frame_convention.reversed ? depth_change : -depth_change);
}
