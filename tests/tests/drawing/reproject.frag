#include <uniformly/frame_history.glsl>

uniform PackedHistory whole;
uniform PushHistory pushed;
uniform Convention convention;
uniform vec3 point;
out vec4 color;

void main() {
    color.xy = history_reproject(whole.reprojection, convention, point.xy, point.z).xy;
    color.zw = history_reproject(pushed.reprojection, convention, point.xy, point.z).xy;
    color *= float(history_available(whole.params) && history_available(pushed.params));
}
