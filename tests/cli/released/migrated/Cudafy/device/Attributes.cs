using System;

namespace Cudafy;
