//! Every op, declared once: name, signature, cost, meaning and WGSL.
//!
//! The name is the op's identity in stored files, so it never changes. A `lanewise` meaning maps
//! floats to a float, and its cost is per lane; a `vector` meaning sees whole values, and so does a
//! `looped` one, which runs in rounds; a `varying` op has its value supplied by the back end, and
//! lists what that depends on. The `structural` ops have no fixed signature: `signature.rs` checks them.
//!
//! In the WGSL, `$0` is the first argument widened to the call's type, `#0` is that argument as it
//! stands, `$T` is the call's type, `@name` is the function in `wgsl/name.wgsl`, and `in` is the
//! `MaterialInput`. A template must do no arithmetic on only some of its arguments, which may be
//! literals that overflow: use a function.

use super::declare::{Declaration, ops};
use super::detail::{Loop, LoopDepth, StateValue};
use super::kernel::Kernel;
use super::signature::Accepts;
use super::{Closure, Swizzle, color, math, noise, vector};
use crate::depends::Depends;
use crate::material::{ExternIndex, Layers, Ports};

const OBJECT: Depends = Depends::OBJECT;
const GLOBAL: Depends = Depends::GLOBAL;
const VERTEX: Depends = Depends::VERTEX;
const PIXEL: Depends = Depends::PIXEL;
const LIGHT: Depends = Depends::LIGHT;

ops! {
    structural {
        /// Picks lanes of a vector, or repeats a scalar.
        Swizzle(Swizzle) "swizzle";
        /// Joins floats and vectors into a vector of two to four lanes.
        Construct "construct";
        /// The root of a standard material: the six basic outputs, then those of each live layer.
        Surface(Layers) "surface";
        /// The root of an unlit material.
        UnlitSurface "unlit_surface";
        /// The root of a lambda with several results.
        Tuple "tuple";
        /// The root of a material that is more than a surface: the surface, these ports, and then
        /// the custom outputs.
        Material(Ports) "material" on STRUCTURE;
        /// Its argument, computed for each vertex and interpolated.
        PerVertex "per_vertex" on STRUCTURE;
        /// A function of the host's: the value that stands in for it, and a pack of its arguments.
        Extern(ExternIndex) "extern" on STRUCTURE;
        /// A list of values as one argument: up to four, and then perhaps a pack of the rest.
        Pack "pack" on STRUCTURE;
        /// A loop: a pack of its first state, the condition that ends it before a round, and a pack
        /// of the state after a round. The last two are its body.
        Repeat(Loop) "repeat" on STRUCTURE;
        /// In a loop's body, one value of the state at the start of a round.
        LoopState(StateValue) "loop_state";
        /// In a loop's body, the number of the round.
        LoopIndex(LoopDepth) "loop_index";
        /// One value of the state after the loop that is its argument.
        LoopResult(StateValue) "loop_result";
        /// A lobe, an emitter, a volume, or a combination of them. Each has a name of its own.
        Closure(Closure) "closure";
    }

    /// The vertex colour, linear, with alpha.
    VertexColor "vertex_color" () -> Float4, cost 0 { varying [VERTEX]; wgsl "in.color" }
    /// The first UV set, with the origin at the top left.
    TexCoord0 "texcoord0" () -> Float2, cost 0 { varying [VERTEX]; wgsl "in.uv0" }
    /// The second UV set.
    TexCoord1 "texcoord1" () -> Float2, cost 0 { varying [VERTEX]; wgsl "in.uv1" }
    /// The position in world space.
    Position "position" () -> Float3, cost 0 { varying [VERTEX, OBJECT]; wgsl "in.position" }
    /// The unit normal in world space.
    Normal "normal" () -> Float3, cost 0 { varying [VERTEX, OBJECT]; wgsl "in.normal" }
    /// The unit tangent in world space, at a right angle to the normal; `w` is the handedness.
    Tangent "tangent" () -> Float4, cost 0 { varying [VERTEX, OBJECT]; wgsl "in.tangent" }
    /// The position in object space.
    ObjectPosition "object_position" () -> Float3, cost 0 { varying [VERTEX]; wgsl "in.object_position" }
    /// The unit normal in object space.
    ObjectNormal "object_normal" () -> Float3, cost 0 { varying [VERTEX]; wgsl "in.object_normal" }
    /// The unit tangent in object space; `w` is the handedness.
    ObjectTangent "object_tangent" () -> Float4, cost 0 { varying [VERTEX]; wgsl "in.object_tangent" }
    /// The unit vector from the camera to the point, in world space.
    ViewDirection "view_direction" () -> Float3, cost 0 { varying [VERTEX, OBJECT, GLOBAL]; wgsl "in.view_direction" }
    /// The time in seconds.
    Time "time" () -> Float, cost 0 { varying [GLOBAL]; wgsl "in.time" }
    /// The frame number.
    Frame "frame" () -> Float, cost 0 { varying [GLOBAL]; wgsl "in.frame" }
    /// The third UV set.
    TexCoord2 "texcoord2" () -> Float2, cost 0 { varying [VERTEX]; wgsl "in.uv2" }
    /// The fourth UV set.
    TexCoord3 "texcoord3" () -> Float2, cost 0 { varying [VERTEX]; wgsl "in.uv3" }
    /// The second vertex colour.
    VertexColor1 "vertex_color1" () -> Float4, cost 0 { varying [VERTEX]; wgsl "in.color1" }
    /// The camera's position in world space.
    CameraPosition "camera_position" () -> Float3, cost 0 { varying [GLOBAL]; wgsl "in.camera_position" }
    /// The unit vector to the right of the screen, in world space.
    CameraRight "camera_right" () -> Float3, cost 0 { varying [GLOBAL]; wgsl "in.camera_right" }
    /// The unit vector to the top of the screen, in world space.
    CameraUp "camera_up" () -> Float3, cost 0 { varying [GLOBAL]; wgsl "in.camera_up" }
    /// The unit vector along which the camera looks, in world space.
    CameraForward "camera_forward" () -> Float3, cost 0 { varying [GLOBAL]; wgsl "in.camera_forward" }
    /// The distance from the camera along `camera_forward`.
    ViewDepth "view_depth" () -> Float, cost 0 { varying [VERTEX, OBJECT, GLOBAL]; wgsl "in.view_depth" }
    /// The place on the screen, from 0 at the top left to 1 at the bottom right.
    ScreenUv "screen_uv" () -> Float2, cost 0 { varying [VERTEX, OBJECT, GLOBAL]; wgsl "in.screen_uv" }
    /// The place on the screen in pixels; the first one's centre is (0.5, 0.5).
    PixelCoordinates "pixel_coordinates" () -> Float2, cost 0 { varying [PIXEL]; wgsl "in.pixel_coordinates" }
    /// Whether the front of the triangle is seen.
    FrontFacing "front_facing" () -> Bool, cost 0 { varying [PIXEL]; wgsl "in.front_facing" }
    /// The number of the instance in its draw call.
    InstanceIndex "instance_index" () -> Float, cost 0 { varying [OBJECT]; wgsl "in.instance_index" }
    /// The object's origin in world space.
    ObjectOrigin "object_origin" () -> Float3, cost 0 { varying [OBJECT]; wgsl "in.object_origin" }
    /// The lengths of the object's axes in world space.
    ObjectScale "object_scale" () -> Float3, cost 0 { varying [OBJECT]; wgsl "in.object_scale" }
    /// The unit vector from the point to a light, in world space. Only a lobe can read it.
    LightDirection "light_direction" () -> Float3, cost 0 { varying [LIGHT]; wgsl "in.light_direction" }

    /// A filtered texel.
    SampleTexture2D "sample_texture2d" (texture: Texture2d, sampler: Sampler, uv: Float2) -> Float4, cost 24 {
        varying [PIXEL]; wgsl "textureSample(#0, #1, #2)"
    }
    /// A filtered texel, with the mip level chosen from the given UV derivatives.
    SampleTexture2DGrad "sample_texture2d_grad" (texture: Texture2d, sampler: Sampler, uv: Float2, ddx: Float2, ddy: Float2) -> Float4, cost 32 {
        varying [VERTEX]; wgsl "textureSampleGrad(#0, #1, #2, #3, #4)"
    }
    /// `sample_texture2d` at a mip level; 0 is the full size.
    SampleTexture2DLevel "sample_texture2d_level" (texture: Texture2d, sampler: Sampler, uv: Float2, level: Float) -> Float4, cost 24 {
        varying [VERTEX]; wgsl "textureSampleLevel(#0, #1, #2, #3)"
    }
    /// `sample_texture2d`, with `bias` added to the mip level.
    SampleTexture2DBias "sample_texture2d_bias" (texture: Texture2d, sampler: Sampler, uv: Float2, bias: Float) -> Float4, cost 24 {
        varying [PIXEL]; wgsl "textureSampleBias(#0, #1, #2, #3)"
    }
    /// A filtered texel of the layer that is nearest to `layer`, counted from 0.
    SampleTexture2DArray "sample_texture2d_array" (texture: Texture2dArray, sampler: Sampler, uv: Float2, layer: Float) -> Float4, cost 26 {
        varying [PIXEL]; wgsl "textureSample(#0, #1, #2, @texture_layer(#3))"
    }
    /// `sample_texture2d_array` at a mip level; 0 is the full size.
    SampleTexture2DArrayLevel "sample_texture2d_array_level" (texture: Texture2dArray, sampler: Sampler, uv: Float2, layer: Float, level: Float) -> Float4, cost 26 {
        varying [VERTEX]; wgsl "textureSampleLevel(#0, #1, #2, @texture_layer(#3), #4)"
    }
    /// `sample_texture2d_array`, with `bias` added to the mip level.
    SampleTexture2DArrayBias "sample_texture2d_array_bias" (texture: Texture2dArray, sampler: Sampler, uv: Float2, layer: Float, bias: Float) -> Float4, cost 26 {
        varying [PIXEL]; wgsl "textureSampleBias(#0, #1, #2, @texture_layer(#3), #4)"
    }
    /// `sample_texture2d_array`, with the mip level chosen from the given derivatives.
    SampleTexture2DArrayGrad "sample_texture2d_array_grad" (texture: Texture2dArray, sampler: Sampler, uv: Float2, layer: Float, ddx: Float2, ddy: Float2) -> Float4, cost 34 {
        varying [VERTEX]; wgsl "textureSampleGrad(#0, #1, #2, @texture_layer(#3), #4, #5)"
    }
    /// A texel of a volume, filtered along all three axes.
    SampleTexture3D "sample_texture3d" (texture: Texture3d, sampler: Sampler, uv: Float3) -> Float4, cost 40 {
        varying [PIXEL]; wgsl "textureSample(#0, #1, #2)"
    }
    /// `sample_texture3d` at a mip level; 0 is the full size.
    SampleTexture3DLevel "sample_texture3d_level" (texture: Texture3d, sampler: Sampler, uv: Float3, level: Float) -> Float4, cost 40 {
        varying [VERTEX]; wgsl "textureSampleLevel(#0, #1, #2, #3)"
    }
    /// `sample_texture3d`, with `bias` added to the mip level.
    SampleTexture3DBias "sample_texture3d_bias" (texture: Texture3d, sampler: Sampler, uv: Float3, bias: Float) -> Float4, cost 40 {
        varying [PIXEL]; wgsl "textureSampleBias(#0, #1, #2, #3)"
    }
    /// `sample_texture3d`, with the mip level chosen from the given derivatives.
    SampleTexture3DGrad "sample_texture3d_grad" (texture: Texture3d, sampler: Sampler, uv: Float3, ddx: Float3, ddy: Float3) -> Float4, cost 48 {
        varying [VERTEX]; wgsl "textureSampleGrad(#0, #1, #2, #3, #4)"
    }
    /// The filtered texel of a cube in a direction of any length.
    SampleTextureCube "sample_texture_cube" (texture: TextureCube, sampler: Sampler, direction: Float3) -> Float4, cost 28 {
        varying [PIXEL]; wgsl "textureSample(#0, #1, #2)"
    }
    /// `sample_texture_cube` at a mip level; 0 is the full size.
    SampleTextureCubeLevel "sample_texture_cube_level" (texture: TextureCube, sampler: Sampler, direction: Float3, level: Float) -> Float4, cost 28 {
        varying [VERTEX]; wgsl "textureSampleLevel(#0, #1, #2, #3)"
    }
    /// `sample_texture_cube`, with `bias` added to the mip level.
    SampleTextureCubeBias "sample_texture_cube_bias" (texture: TextureCube, sampler: Sampler, direction: Float3, bias: Float) -> Float4, cost 28 {
        varying [PIXEL]; wgsl "textureSampleBias(#0, #1, #2, #3)"
    }
    /// `sample_texture_cube`, with the mip level chosen from the given derivatives.
    SampleTextureCubeGrad "sample_texture_cube_grad" (texture: TextureCube, sampler: Sampler, direction: Float3, ddx: Float3, ddy: Float3) -> Float4, cost 36 {
        varying [VERTEX]; wgsl "textureSampleGrad(#0, #1, #2, #3, #4)"
    }
    /// The unfiltered texel in a column and row, which are rounded down and held inside the image.
    LoadTexture2D "load_texture2d" (texture: Texture2d, texel: Float2) -> Float4, cost 20 {
        varying [VERTEX]; wgsl "@load2d(#0, #1)"
    }
    /// The same of the nearest layer.
    LoadTexture2DArray "load_texture2d_array" (texture: Texture2dArray, texel: Float2, layer: Float) -> Float4, cost 22 {
        varying [VERTEX]; wgsl "@load2d_array(#0, #1, #2)"
    }
    /// The same of a volume.
    LoadTexture3D "load_texture3d" (texture: Texture3d, texel: Float3) -> Float4, cost 22 {
        varying [VERTEX]; wgsl "@load3d(#0, #1)"
    }
    /// The width and height in texels. With no image bound, every size is 1.
    Texture2DSize "texture2d_size" (texture: Texture2d) -> Float2, cost 4 {
        varying [VERTEX]; wgsl "vec2f(textureDimensions(#0))"
    }
    /// The width, the height and the number of layers.
    Texture2DArraySize "texture2d_array_size" (texture: Texture2dArray) -> Float3, cost 4 {
        varying [VERTEX]; wgsl "vec3f(vec3u(textureDimensions(#0), textureNumLayers(#0)))"
    }
    /// The width, the height and the number of slices.
    Texture3DSize "texture3d_size" (texture: Texture3d) -> Float3, cost 4 {
        varying [VERTEX]; wgsl "vec3f(textureDimensions(#0))"
    }
    /// The width and height of a face.
    TextureCubeSize "texture_cube_size" (texture: TextureCube) -> Float2, cost 4 {
        varying [VERTEX]; wgsl "vec2f(textureDimensions(#0))"
    }
    /// The change towards the next pixel to the right.
    Ddx "ddx" (x: Wide) -> Same, cost 4 { varying [PIXEL]; wgsl "dpdx(#0)" }
    /// The change towards the next pixel down.
    Ddy "ddy" (x: Wide) -> Same, cost 4 { varying [PIXEL]; wgsl "dpdy(#0)" }
    /// A point (`w` = 1) or direction (`w` = 0) taken from object to world space.
    ObjectToWorld "object_to_world" (x: Float4) -> Float3, cost 12 { varying [OBJECT]; wgsl "in.object_to_world * #0" }
    /// A point (`w` = 1) or direction (`w` = 0) taken from world to object space.
    WorldToObject "world_to_object" (x: Float4) -> Float3, cost 12 { varying [OBJECT]; wgsl "@world_to_object(in.object_to_world, #0)" }
    /// A normal taken from object to world space by the inverse transpose, not normalised.
    NormalToWorld "normal_to_world" (x: Float3) -> Float3, cost 9 { varying [OBJECT]; wgsl "@normal_to_world(in.object_to_world, #0)" }
    /// A normal taken from world to object space, not normalised.
    NormalToObject "normal_to_object" (x: Float3) -> Float3, cost 9 { varying [OBJECT]; wgsl "@normal_to_object(in.object_to_world, #0)" }

    /// `a + b`.
    Add "add" (a: Wide, b: Wide) -> Same, cost 1, commutative { lanewise a + b; wgsl "#0 + #1" }
    /// `a - b`.
    Subtract "subtract" (a: Wide, b: Wide) -> Same, cost 1 { lanewise a - b; wgsl "#0 - #1" }
    /// `a * b`.
    Multiply "multiply" (a: Wide, b: Wide) -> Same, cost 1, commutative { lanewise a * b; wgsl "#0 * #1" }
    /// `a / b`.
    Divide "divide" (a: Wide, b: Wide) -> Same, cost 4 { lanewise a / b; wgsl "#0 / #1" }
    /// The floored remainder, which has the sign of `b`. WGSL's `%` truncates instead.
    Modulo "modulo" (a: Wide, b: Wide) -> Same, cost 7 { lanewise a - b * (a / b).floor(); wgsl "#0 - #1 * floor(#0 / #1)" }
    /// `a` to the power `b`, as in C: a negative `a` needs a whole `b`, and any `a` to the 0 is 1.
    Pow "pow" (a: Wide, b: Wide) -> Same, cost 14 { lanewise math::power(a, b); wgsl "@power_$T($0, $1)" }
    /// The smaller argument.
    Min "min" (a: Wide, b: Wide) -> Same, cost 1, commutative { lanewise math::min(a, b); wgsl "min($0, $1)" }
    /// The larger argument.
    Max "max" (a: Wide, b: Wide) -> Same, cost 1, commutative { lanewise math::max(a, b); wgsl "max($0, $1)" }
    /// `-x`.
    Negate "negate" (x: Wide) -> Same, cost 1 { lanewise -x; wgsl "-#0" }
    /// The absolute value.
    Abs "abs" (x: Wide) -> Same, cost 1 { lanewise x.abs(); wgsl "abs(#0)" }
    /// -1, 0 or 1.
    Sign "sign" (x: Wide) -> Same, cost 2 { lanewise math::truth(x > 0.0) - math::truth(x < 0.0); wgsl "sign(#0)" }
    /// Rounds down.
    Floor "floor" (x: Wide) -> Same, cost 1 { lanewise x.floor(); wgsl "floor(#0)" }
    /// Rounds up.
    Ceil "ceil" (x: Wide) -> Same, cost 1 { lanewise x.ceil(); wgsl "ceil(#0)" }
    /// Rounds to the nearest whole number; halves go to the even one.
    Round "round" (x: Wide) -> Same, cost 1 { lanewise x.round_ties_even(); wgsl "round(#0)" }
    /// Rounds towards zero.
    Trunc "trunc" (x: Wide) -> Same, cost 1 { lanewise x.trunc(); wgsl "trunc(#0)" }
    /// `x - floor(x)`.
    Fract "fract" (x: Wide) -> Same, cost 1 { lanewise x - x.floor(); wgsl "fract(#0)" }
    /// The square root.
    Sqrt "sqrt" (x: Wide) -> Same, cost 4 { lanewise x.sqrt(); wgsl "sqrt(#0)" }
    /// e to the power `x`.
    Exp "exp" (x: Wide) -> Same, cost 5 { lanewise math::exp(x); wgsl "exp(#0)" }
    /// 2 to the power `x`.
    Exp2 "exp2" (x: Wide) -> Same, cost 4 { lanewise math::exp2(x); wgsl "exp2(#0)" }
    /// The natural logarithm.
    Log "log" (x: Wide) -> Same, cost 5 { lanewise math::log(x); wgsl "log(#0)" }
    /// The logarithm to base 2.
    Log2 "log2" (x: Wide) -> Same, cost 4 { lanewise math::log2(x); wgsl "log2(#0)" }
    /// The sine of an angle in radians.
    Sin "sin" (x: Wide) -> Same, cost 5 { lanewise math::sin(x); wgsl "sin(#0)" }
    /// The cosine of an angle in radians.
    Cos "cos" (x: Wide) -> Same, cost 5 { lanewise math::cos(x); wgsl "cos(#0)" }
    /// The tangent of an angle in radians.
    Tan "tan" (x: Wide) -> Same, cost 14 { lanewise math::tan(x); wgsl "tan(#0)" }
    /// The arcsine, in radians.
    Asin "asin" (x: Wide) -> Same, cost 16 { lanewise math::asin(x); wgsl "asin(#0)" }
    /// The arccosine, in radians.
    Acos "acos" (x: Wide) -> Same, cost 16 { lanewise math::acos(x); wgsl "acos(#0)" }
    /// The angle of the vector (`x`, `y`), in radians.
    Atan2 "atan2" (y: Wide, x: Wide) -> Same, cost 24 { lanewise math::atan2(y, x); wgsl "@angle_$T($0, $1)" }
    /// `x` held between 0 and 1.
    Saturate "saturate" (x: Wide) -> Same, cost 1 { lanewise math::saturate(x); wgsl "saturate(#0)" }
    /// `min(max(x, low), high)`.
    Clamp "clamp" (x: Wide, low: Wide, high: Wide) -> Same, cost 2 {
        lanewise math::min(math::max(x, low), high); wgsl "min(max($0, $1), $2)"
    }
    /// `a * (1 - t) + b * t`.
    Lerp "lerp" (a: Wide, b: Wide, t: Wide) -> Same, cost 2 { lanewise math::lerp(a, b, t); wgsl "mix($0, $1, #2)" }
    /// 1 where `x` has reached `edge`, else 0.
    Step "step" (edge: Wide, x: Wide) -> Same, cost 1 { lanewise math::truth(edge <= x); wgsl "step($0, $1)" }
    /// The Hermite curve from 0 at `low` to 1 at `high`. It falls if `high` is the smaller, and is a step if they are equal.
    Smoothstep "smoothstep" (low: Wide, high: Wide, x: Wide) -> Same, cost 10 {
        lanewise math::smoothstep(low, high, x); wgsl "@hermite_$T($0, $1, $2)"
    }

    /// `true` if the condition holds, else `false`.
    Select "select" (condition: Bool, yes "true": Either, no "false": Either) -> Same, cost 1 {
        lanewise if condition != 0.0 { yes } else { no }; wgsl "select($2, $1, #0)"
    }
    /// In each lane, `true` where `a < b`, else `false`.
    IfLess "if_less" (a: Wide, b: Wide, yes "true": Wide, no "false": Wide) -> Same, cost 2 {
        lanewise if a < b { yes } else { no }; wgsl "select($3, $2, $0 < $1)"
    }
    /// `a < b`.
    Less "less" (a: Float, b: Float) -> Bool, cost 1 { lanewise math::truth(a < b); wgsl "#0 < #1" }
    /// `a <= b`.
    LessEqual "less_equal" (a: Float, b: Float) -> Bool, cost 1 { lanewise math::truth(a <= b); wgsl "#0 <= #1" }
    /// `a == b`.
    Equal "equal" (a: Float, b: Float) -> Bool, cost 1, commutative { lanewise math::truth(a == b); wgsl "#0 == #1" }
    /// Whether both hold.
    And "and" (a: Bool, b: Bool) -> Bool, cost 1, commutative { lanewise a * b; wgsl "#0 & #1" }
    /// Whether either holds.
    Or "or" (a: Bool, b: Bool) -> Bool, cost 1, commutative { lanewise a + b - a * b; wgsl "#0 | #1" }
    /// Whether exactly one holds.
    Xor "xor" (a: Bool, b: Bool) -> Bool, cost 1, commutative { lanewise math::truth(a != b); wgsl "#0 != #1" }
    /// The opposite.
    Not "not" (x: Bool) -> Bool, cost 1 { lanewise 1.0 - x; wgsl "!#0" }
    /// An integer as a float, or a boolean as 0 or 1.
    ToFloat "to_float" (x: Discrete) -> Float, cost 1 { lanewise x; wgsl "f32(#0)" }

    /// The dot product.
    Dot "dot" (a: Same, b: Same) -> Float, cost 3, commutative { vector vector::scalar(vector::dot(a, b)); wgsl "dot(#0, #1)" }
    /// The cross product.
    Cross "cross" (a: Float3, b: Float3) -> Float3, cost 6 { vector vector::cross(a, b); wgsl "cross(#0, #1)" }
    /// The Euclidean length.
    Length "length" (x: Same) -> Float, cost 7 { vector vector::scalar(vector::dot(x, x).sqrt()); wgsl "length(#0)" }
    /// `x` scaled to length 1.
    Normalize "normalize" (x: Same) -> Same, cost 10 { vector vector::normalize(x); wgsl "normalize(#0)" }
    /// A normal map's texel as a unit normal in tangent space: `normalize((x * 2 - 1) * (scale, scale, 1))`.
    NormalDecode "normal_decode" (x: Float3, scale: Float) -> Float3, cost 15 {
        vector vector::normal_decode(x, scale[0]); wgsl "@normal_decode(#0, #1)"
    }
    /// A vector taken out of the tangent frame of `normal` and `tangent`.
    TangentToWorld "tangent_to_world" (x: Float3, normal: Float3, tangent: Float4) -> Float3, cost 18 {
        vector vector::tangent_to_world(x, normal, tangent);
        wgsl "@tangent_to_world(#0, #1, #2)"
    }
    /// A vector projected onto the tangent frame of `normal` and `tangent`.
    WorldToTangent "world_to_tangent" (x: Float3, normal: Float3, tangent: Float4) -> Float3, cost 16 {
        vector vector::world_to_tangent(x, normal, tangent);
        wgsl "@world_to_tangent(#0, #1, #2)"
    }
    /// `(u, 1 - v)`: moves the UV origin between top left and bottom left.
    FlipV "flip_v" (x: Float2) -> Float2, cost 1 {
        vector [x[0], 1.0 - x[1], 0.0, 0.0]; wgsl "fma(#0, vec2f(1.0, -1.0), vec2f(-0.0, 1.0))"
    }

    /// Decodes the sRGB curve, which is linear for negative values.
    SrgbToLinear "srgb_to_linear" (x: Wide) -> Same, cost 14 {
        lanewise color::srgb_to_linear(x);
        wgsl "select(#0 * (1.0 / 12.92), pow(abs(#0) * (1.0 / 1.055) + 0.055 / 1.055, $T(2.4)), #0 > $T(0.04045))"
    }
    /// Encodes with the sRGB curve, which is linear for negative values.
    LinearToSrgb "linear_to_srgb" (x: Wide) -> Same, cost 14 {
        lanewise color::linear_to_srgb(x);
        wgsl "select(#0 * 12.92, pow(max(#0, $T(0.0031308)), $T(1.0 / 2.4)) * 1.055 - 0.055, #0 > $T(0.0031308))"
    }
    /// RGB to hue (0 to 1), saturation and value.
    RgbToHsv "rgb_to_hsv" (x: Float3) -> Float3, cost 28 { vector color::rgb_to_hsv(x); wgsl "@rgb_to_hsv(#0)" }
    /// Hue, saturation and value to RGB. The hue wraps, and nothing is clamped.
    HsvToRgb "hsv_to_rgb" (x: Float3) -> Float3, cost 24 { vector color::hsv_to_rgb(x); wgsl "@hsv_to_rgb(#0)" }

    /// Gradient noise between about -1 and 1. All noises have the values of MaterialX's.
    Perlin2d "perlin2d" (p: Float2) -> Float, cost 200 { vector noise::perlin::<2, 1>(p); wgsl "@perlin2d(#0)" }
    /// Three channels of gradient noise.
    Perlin2dVector "perlin2d_vector" (p: Float2) -> Float3, cost 300 { vector noise::perlin::<2, 3>(p); wgsl "@perlin2d_vector(#0)" }
    /// Octaves of gradient noise, each `lacunarity` times as fine and `diminish` times as strong as the last.
    Fractal2d "fractal2d" (p: Float2, octaves: Float, lacunarity: Float, diminish: Float) -> Float, cost 600 {
        looped noise::Fractal::<2, 1>::new(p, octaves[0], lacunarity[0], diminish[0]); wgsl "@fractal2d(#0, #1, #2, #3)"
    }
    /// Three channels of fractal noise.
    Fractal2dVector "fractal2d_vector" (p: Float2, octaves: Float, lacunarity: Float, diminish: Float) -> Float3, cost 900 {
        looped noise::Fractal::<2, 3>::new(p, octaves[0], lacunarity[0], diminish[0]); wgsl "@fractal2d_vector(#0, #1, #2, #3)"
    }
    /// A random number from 0 to 1 for each unit cell.
    Cell2d "cell2d" (p: Float2) -> Float, cost 44 { vector vector::scalar(noise::cell::<2>(p)); wgsl "@cell2d(#0)" }
    /// Three random numbers for each unit cell.
    Cell2dVector "cell2d_vector" (p: Float2) -> Float3, cost 120 { vector noise::cell_vector::<2>(p); wgsl "@cell2d_vector(#0)" }
    /// The distances to the three nearest sites, in order. Each unit cell has one, moved from its centre by `jitter`.
    Worley2d "worley2d" (p: Float2, jitter: Float) -> Float3, cost 900 {
        looped noise::Distances::<2>(p, jitter[0]); wgsl "@worley2d(#0, #1)"
    }
    /// The position of the nearest of those sites.
    Worley2dSite "worley2d_site" (p: Float2, jitter: Float) -> Float2, cost 900 {
        looped noise::NearestSite::<2>(p, jitter[0]); wgsl "@worley2d_site(#0, #1)"
    }
    /// Gradient noise between about -1 and 1.
    Perlin3d "perlin3d" (p: Float3) -> Float, cost 400 { vector noise::perlin::<3, 1>(p); wgsl "@perlin3d(#0)" }
    /// Three channels of gradient noise.
    Perlin3dVector "perlin3d_vector" (p: Float3) -> Float3, cost 600 { vector noise::perlin::<3, 3>(p); wgsl "@perlin3d_vector(#0)" }
    /// Octaves of gradient noise, each `lacunarity` times as fine and `diminish` times as strong as the last.
    Fractal3d "fractal3d" (p: Float3, octaves: Float, lacunarity: Float, diminish: Float) -> Float, cost 1200 {
        looped noise::Fractal::<3, 1>::new(p, octaves[0], lacunarity[0], diminish[0]); wgsl "@fractal3d(#0, #1, #2, #3)"
    }
    /// Three channels of fractal noise.
    Fractal3dVector "fractal3d_vector" (p: Float3, octaves: Float, lacunarity: Float, diminish: Float) -> Float3, cost 1800 {
        looped noise::Fractal::<3, 3>::new(p, octaves[0], lacunarity[0], diminish[0]); wgsl "@fractal3d_vector(#0, #1, #2, #3)"
    }
    /// A random number from 0 to 1 for each unit cell.
    Cell3d "cell3d" (p: Float3) -> Float, cost 44 { vector vector::scalar(noise::cell::<3>(p)); wgsl "@cell3d(#0)" }
    /// Three random numbers for each unit cell.
    Cell3dVector "cell3d_vector" (p: Float3) -> Float3, cost 150 { vector noise::cell_vector::<3>(p); wgsl "@cell3d_vector(#0).xyz" }
    /// The distances to the three nearest sites, in order. Each unit cell has one, moved from its centre by `jitter`.
    Worley3d "worley3d" (p: Float3, jitter: Float) -> Float3, cost 4500 {
        looped noise::Distances::<3>(p, jitter[0]); wgsl "@worley3d(#0, #1)"
    }
    /// The position of the nearest of those sites.
    Worley3dSite "worley3d_site" (p: Float3, jitter: Float) -> Float3, cost 4500 {
        looped noise::NearestSite::<3>(p, jitter[0]); wgsl "@worley3d_site(#0, #1)"
    }
    /// Three random numbers and the depth of the top flake at `p`, or zeros. Each unit cell holds a flake with this probability.
    Flake "flake" (p: Float3, probability: Float) -> Float4, cost 4000 { looped noise::Flake(p, probability[0]); wgsl "@flake(#0, #1)" }
}
