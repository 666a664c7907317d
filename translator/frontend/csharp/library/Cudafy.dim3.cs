namespace Cudafy
{
    /// A position or a size along three axes.
    [Immutable]
    public class dim3
    {
        public readonly int x, y, z;

        public dim3(int x, int y = 1, int z = 1)
        {
            this.x = x;
            this.y = y;
            this.z = z;
        }

        [Inline] public static implicit operator dim3(int x) => new dim3(x);
    }
}
