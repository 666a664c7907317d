using System;
using System.Linq;
using Cs2cu;
