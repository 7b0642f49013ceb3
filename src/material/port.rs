//! What a material has besides its surface.

use crate::depends::Depends;
use crate::named_enum::named_enum;
use crate::value::Type;

named_enum! {
    /// A part of a material that stands beside the outputs of its surface.
    pub enum Port {
        /// Added to each vertex, in world space.
        PositionOffset = "position_offset",
        /// How far a pixel moves away from the camera for the depth test, in world units.
        DepthOffset = "depth_offset",
        /// Takes the place of [`Properties::alpha_cutoff`](super::Properties::alpha_cutoff).
        AlphaCutoff = "alpha_cutoff",
        /// How the material scatters light, as it was authored.
        Bsdf = "bsdf",
        /// How it emits light, as it was authored.
        Edf = "edf",
        /// The share of a pixel that the closures cover.
        Opacity = "opacity",
        /// The radiance towards the camera from a light of irradiance 1, with the cosine.
        Direct = "direct",
        /// What is reflected of the environment.
        Ambient = "ambient",
        /// What comes through of the environment.
        Transmitted = "transmitted",
        /// The emitted radiance.
        Emitted = "emitted",
    }
}

impl Port {
    /// Those that an author writes among the outputs.
    pub const AUTHORED: [Port; 5] = [
        Port::PositionOffset,
        Port::DepthOffset,
        Port::Bsdf,
        Port::Edf,
        Port::Opacity,
    ];

    /// The port's type.
    pub const fn ty(self) -> Type {
        match self {
            Port::DepthOffset | Port::AlphaCutoff | Port::Opacity => Type::Float,
            Port::PositionOffset
            | Port::Direct
            | Port::Ambient
            | Port::Transmitted
            | Port::Emitted => Type::Float3,
            Port::Bsdf => Type::Bsdf,
            Port::Edf => Type::Edf,
        }
    }

    /// Whether it belongs to the material's own lighting.
    pub const fn is_lighting(self) -> bool {
        !matches!(
            self,
            Port::PositionOffset | Port::DepthOffset | Port::AlphaCutoff
        )
    }

    /// What is not known where the port is computed.
    pub(crate) const fn lacks(self) -> Depends {
        match self {
            Port::PositionOffset => Depends::BEYOND_VERTICES,
            Port::Bsdf | Port::Direct => Depends::NOTHING,
            _ => Depends::LIGHT,
        }
    }
}

/// A set of ports.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Ports(u16);

impl Ports {
    /// Whether `port` is in the set.
    pub const fn contains(self, port: Port) -> bool {
        self.0 >> port as u16 & 1 == 1
    }

    /// The ports in the set, in order.
    pub fn iter(self) -> impl Iterator<Item = Port> + Clone {
        let all = Port::ALL.iter().copied();
        all.filter(move |&port| self.contains(port))
    }

    pub(crate) const fn bits(self) -> u16 {
        self.0
    }

    pub(crate) const fn count(self) -> usize {
        self.0.count_ones() as usize
    }

    /// Whether `port` reaches an instruction list. Closures do not, and their opacity only once
    /// they have been lowered.
    pub(crate) const fn is_listed(self, port: Port) -> bool {
        !port.ty().is_closure() && (!port.is_lighting() || self.contains(Port::Direct))
    }
}

impl FromIterator<Port> for Ports {
    fn from_iter<I: IntoIterator<Item = Port>>(ports: I) -> Ports {
        let bits = ports.into_iter().map(|port| 1 << port as u16);
        Ports(bits.fold(0, |all, bit| all | bit))
    }
}
