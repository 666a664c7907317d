using System;
using System.ComponentModel;
using System.Configuration;
using System.Drawing;
using System.Drawing.Imaging;
using System.Runtime.InteropServices;
using System.Windows.Forms;
using Cudafy;
using Cudafy.Host;
using Cudafy.Translator;

namespace Rings
{
    public class Viewer : Form
    {
        private readonly PictureBox picture = new PictureBox { Dock = DockStyle.Fill };

        public Viewer()
        {
            GPGPU gpu = CudafyHost.GetDevice(CudafyModes.Target);
            gpu.LoadModule(CudafyTranslator.Cudafy(typeof(Kernels)));
            picture.Image = Draw(gpu, Setting("Size"), Setting("RingWidth"));
            Text = string.Format(new ComponentResourceManager(typeof(Viewer)).GetString("Title"), gpu.GetDeviceProperties().Name);
            ClientSize = picture.Image.Size;
            Controls.Add(picture);
        }

        // With the argument --describe, the window prints what it shows and closes.
        [STAThread]
        private static void Main(string[] arguments)
        {
            Application.SetUnhandledExceptionMode(UnhandledExceptionMode.ThrowException);
            var viewer = new Viewer();
            if (Array.IndexOf(arguments, "--describe") >= 0)
                viewer.Shown += delegate { viewer.Describe(); viewer.Close(); };
            Application.Run(viewer);
        }

        private static int Setting(string name)
        {
            return int.Parse(ConfigurationManager.AppSettings[name]);
        }

        private static Bitmap Draw(GPGPU gpu, int size, int ringWidth)
        {
            int[] pixels = new int[size * size], onDevice = gpu.Allocate(pixels);
            gpu.Launch((pixels.Length + 255) / 256, 256).Paint(onDevice, size, ringWidth);
            gpu.CopyFromDevice(onDevice, pixels);
            gpu.Free(onDevice);

            var bitmap = new Bitmap(size, size, PixelFormat.Format32bppArgb);
            BitmapData data = bitmap.LockBits(new Rectangle(0, 0, size, size), ImageLockMode.WriteOnly, bitmap.PixelFormat);
            Marshal.Copy(pixels, 0, data.Scan0, pixels.Length);
            bitmap.UnlockBits(data);
            return bitmap;
        }

        private void Describe()
        {
            Console.WriteLine("{0}, {1} by {2}", Text, picture.Width, picture.Height);
            using (var shown = new Bitmap(picture.Width, picture.Height))
            {
                picture.DrawToBitmap(shown, picture.ClientRectangle);
                for (int distance = 10; distance <= 50; distance += 20)
                    Console.WriteLine("{0} from the centre: {1:X}", distance, shown.GetPixel(shown.Width / 2 + distance, shown.Height / 2).ToArgb());
            }
        }
    }
}
