//! Reading an image file: its parameter, sampler, borders, channels and colour space.

use super::ColorSpace;
use super::compose::Compose;
use crate::dag::Expr;
use crate::diagnostic::Code;
use crate::frontend::materialx::{File, Input, Kind, Node};
use crate::material::{AddressMode, Filter, Sampler, TILES_A_ROW, Texture, TextureEncoding};
use crate::op::Op;
use crate::value::{Type, Value};

/// What a coordinate outside 0 to 1 reads.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Address {
    #[default]
    Periodic,
    Mirror,
    Clamp,
    /// The node's default. WebGPU has no border colour, so the shader selects it.
    Constant,
    Black,
}

impl Address {
    fn read(input: Input<'_, '_>) -> Address {
        input.choice(&[
            ("periodic", Address::Periodic),
            ("clamp", Address::Clamp),
            ("mirror", Address::Mirror),
            ("constant", Address::Constant),
            // USD's words.
            ("black", Address::Black),
            ("repeat", Address::Periodic),
            ("useMetadata", Address::Periodic),
        ])
    }

    fn mode(self) -> AddressMode {
        match self {
            Address::Periodic => AddressMode::Repeat,
            Address::Mirror => AddressMode::Mirror,
            Address::Clamp | Address::Constant | Address::Black => AddressMode::Clamp,
        }
    }
}

/// How an image is addressed along u and v, and filtered.
#[derive(Clone, Copy, Default)]
pub(super) struct Sampling {
    pub address: [Address; 2],
    pub filter: Filter,
    /// The colour space of a file that names none itself.
    pub color_space: Option<ColorSpace>,
}

impl Sampling {
    /// Periodic, with the filter that the input names.
    pub fn filtered(input: Input<'_, '_>) -> Sampling {
        let filter = input.choice(&[
            ("linear", Some(Filter::Linear)),
            ("closest", Some(Filter::Nearest)),
            ("cubic", None),
        ]);
        let filter = filter.unwrap_or_else(|| {
            input.warn(Code::Dropped, "`cubic` filtering is replaced by `linear`");
            Filter::Linear
        });
        Sampling {
            filter,
            ..Sampling::default()
        }
    }

    pub fn addressed(self, u: Input<'_, '_>, v: Input<'_, '_>) -> Sampling {
        Sampling {
            address: [Address::read(u), Address::read(v)],
            ..self
        }
    }

    fn sampler(self) -> Sampler {
        let [address_u, address_v] = self.address.map(Address::mode);
        Sampler {
            address_u,
            address_v,
            mag_filter: self.filter,
            min_filter: self.filter,
            mipmap_filter: self.filter,
            ..Sampler::default()
        }
    }
}

/// The value of a node where its image gives none.
#[derive(Clone, Copy)]
pub(super) struct Fallback<'n, 'b> {
    pub input: Input<'n, 'b>,
    /// The value if the input is not authored.
    pub standard: [f32; 4],
    /// The type that texels are read as.
    pub kind: Kind,
}

impl<'n, 'b> Fallback<'n, 'b> {
    /// Zero unless authored, in the type of the node.
    pub fn zero(input: Input<'n, 'b>) -> Fallback<'n, 'b> {
        Fallback {
            input,
            standard: [0.0; 4],
            kind: input.node.kind(),
        }
    }

    fn ty(self) -> Type {
        let ty = self.kind.ty().filter(|ty| ty.is_float());
        ty.unwrap_or(Type::Float)
    }

    pub fn value(self) -> Expr<'b> {
        let ty = self.ty();
        self.input.typed(ty, Value::from_lanes(ty, self.standard))
    }

    /// As a texel of an image in `space`. The lanes that the node does not read are those of a
    /// grey, opaque image, so that nodes of different types can share one texture.
    fn texel(self, space: Option<ColorSpace>) -> [f32; 4] {
        let node = self.input.node;
        let stored = |value: Value| match space {
            Some(space) if value.ty().width() >= 3 => {
                (node.context.working.space.convert(space, node.expr(value))).default_value()
            }
            _ => Some(value),
        };
        let authored = self.input.peek_converted().and_then(stored);
        let mut texel = authored.map_or(self.standard, |x| x.broadcast());
        for lane in self.ty().width()..4 {
            texel[lane] = if lane == 3 { 1.0 } else { texel[0] };
        }
        texel
    }
}

/// An authored image, ready to be sampled. Its coordinates have their origin at the top left.
pub(super) struct Image<'n, 'b> {
    node: &'n Node<'b>,
    texture: Expr<'b>,
    sampler: Expr<'b>,
    /// What is left for the shader to convert.
    color_space: Option<ColorSpace>,
    address: [Address; 2],
    fallback: Fallback<'n, 'b>,
}

impl<'n, 'b> Image<'n, 'b> {
    /// `None` if no file is named.
    pub fn open(
        file: Input<'n, 'b>,
        mut sampling: Sampling,
        fallback: Fallback<'n, 'b>,
    ) -> Option<Image<'n, 'b>> {
        let (node, input, file) = (file.node, file, file.file()?);
        if node.has_unit(file) {
            let message = "the unit of an image is not applied to its values, as in MaterialX";
            input.warn(Code::Dropped, message);
        }
        let is_color = fallback.kind.is_color();
        let mut color_space = is_color
            .then(|| node.color_space(file, sampling.color_space))
            .flatten();
        let mut texture = Texture::new(None);
        if color_space.is_some_and(ColorSpace::is_srgb)
            && node.srgb_textures()
            && !may_hold_floats(file)
        {
            texture.encoding = TextureEncoding::Srgb;
            color_space = node
                .context
                .working
                .space
                .differs_from(ColorSpace::REC709)
                .then_some(ColorSpace::REC709);
        }
        texture.fallback = fallback.texel(color_space);
        texture.color_space = color_space.map(|space| space.name().to_owned());
        let texture = node.texture(file, texture);
        if is_set(texture) {
            // Each tile is read with the coordinates as they are, which keeps their derivatives.
            sampling.address = [Address::Periodic; 2];
        }
        Some(Image {
            node,
            texture,
            sampler: node.sampler(sampling.sampler()),
            color_space,
            address: sampling.address,
            fallback,
        })
    }

    /// The filtered texel as it is stored, with the mip level chosen from these derivatives.
    pub fn sample_stored(&self, uv: Expr<'b>, ddx: Expr<'b>, ddy: Expr<'b>) -> Expr<'b> {
        if is_set(self.texture) {
            let arguments = [self.texture, self.sampler, uv, tile(uv), ddx, ddy];
            return uv.builder().apply(Op::SampleTexture2DArrayGrad, &arguments);
        }
        let arguments = [self.texture, self.sampler, uv, ddx, ddy];
        uv.builder().apply(Op::SampleTexture2DGrad, &arguments)
    }

    /// A stored value in the node's type, and in the working colour space.
    pub fn decode(&self, stored: Expr<'b>) -> Expr<'b> {
        let value = stored.truncate(self.fallback.ty().width());
        self.color_space
            .map_or(value, |space| self.node.context.to_working(space, value))
    }

    /// Outside the tiles that there are, it is the node's default.
    fn sample_set(&self, uv: Expr<'b>) -> Expr<'b> {
        let (b, tile, u) = (uv.builder(), tile(uv), uv.lane(0));
        let stored = b.apply(
            Op::SampleTexture2DArray,
            &[self.texture, self.sampler, uv, tile],
        );
        let count = b.apply(Op::Texture2DArraySize, &[self.texture]).lane(2);
        let bounds = [
            b.constant(0.0).less_equal(u),
            u.less(TILES_A_ROW),
            uv.lane(1).less_equal(1.0),
        ];
        let is_inside =
            (bounds.into_iter()).fold(tile.less(count), |all, x| b.apply(Op::And, &[all, x]));
        is_inside.select(self.decode(stored), self.fallback.value())
    }

    fn sample(&self, uv: Expr<'b>) -> Expr<'b> {
        if is_set(self.texture) {
            return self.sample_set(uv);
        }
        let mut value = self.decode(self.texture.sample(self.sampler, uv));
        for (axis, address) in self.address.into_iter().enumerate() {
            let border = match address {
                Address::Constant => self.fallback.value(),
                Address::Black => uv.builder().constant(0.0),
                _ => continue,
            };
            let is_inside = (uv.lane(axis) - 0.5).abs().less_equal(0.5);
            value = is_inside.select(value, border);
        }
        value
    }
}

/// Whether the texture is a set of UDIM tiles, each in a layer.
fn is_set(texture: Expr<'_>) -> bool {
    texture.ty() == Type::Texture2dArray
}

/// The tile's number less 1001. Rows count upwards, against `uv`, and the first has both its edges.
fn tile(uv: Expr<'_>) -> Expr<'_> {
    let cell = uv.floor();
    cell.lane(0) - cell.lane(1).min(0.0) * TILES_A_ROW
}

/// The value of an image at `uv`, whose origin is at the top left; without a file, the fallback.
pub(super) fn lookup<'n, 'b>(
    file: Input<'n, 'b>,
    uv: Expr<'b>,
    sampling: Sampling,
    fallback: Fallback<'n, 'b>,
) -> Expr<'b> {
    match Image::open(file, sampling, fallback) {
        Some(image) => image.sample(uv),
        None => fallback.value(),
    }
}

/// MaterialX's texture coordinates, by default the first set, with the origin at the top left.
pub(super) fn top_left<'b>(texcoord: Input<'_, 'b>) -> Expr<'b> {
    match texcoord.coordinates(Type::Float2) {
        Some(texcoord) => texcoord.through(Op::FlipV),
        None => texcoord.node.builder().input(Op::TexCoord0),
    }
}

/// No sRGB texture format decodes floats.
fn may_hold_floats(file: File<'_>) -> bool {
    !file.has_extension(&["png", "jpg", "jpeg", "tga", "bmp", "webp"])
}
