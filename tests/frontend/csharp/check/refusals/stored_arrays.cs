using System.Runtime.InteropServices;
using Cudafy;

class Filled { [MarshalAs(UnmanagedType.ByValArray, SizeConst = 2)] public int[] A = { 3, 4 }; } // E0301

class Built
{
    [MarshalAs(UnmanagedType.ByValArray, SizeConst = 2)] public int[] A = new int[2];
    public Built() { }
}

class Derived : Built { }

class StoredArrays
{
    [Cudafy]
    static void Kernel(int[] a)
    {
        var filled = new Filled();
        var derived = new Derived(); // E0301
    }
}
