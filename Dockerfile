# A shared server on the CPU. docs/hosting.md says how to run it, and what has been tried.
FROM python:3.11-slim

# Hugging Face Spaces run a container as the user 1000.
RUN useradd --create-home --uid 1000 explorer && install --directory --owner explorer /data /opt/compiled

# uv knows where PyTorch keeps its CPU build, which is gigabytes smaller than the usual one for Linux.
COPY requirements.txt /app/
RUN pip install --no-cache-dir uv && uv pip install --system --no-cache --compile-bytecode --torch-backend cpu -r /app/requirements.txt

COPY . /app
RUN pip install --no-cache-dir --no-deps /app

USER explorer
# UMAP's loops are compiled now, for any processor, because the image will run on another computer than this one.
ENV SENTEMB_COMPILED=/opt/compiled NUMBA_CPU_NAME=generic HF_HOME=/data/models
RUN python -c "from sentemb_core.analysis.maps.umap_worker import warm_up; warm_up()"

VOLUME /data
EXPOSE 8501
HEALTHCHECK --start-period=60s CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8501/_stcore/health', timeout=10)"]
ENTRYPOINT ["sentemb", "--shared", "--no-browser", "--port", "8501", "--store", "/data"]
CMD ["--allow-board"]
