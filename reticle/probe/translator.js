/* Built by scripts/build-probe. */
(()=>{document.documentElement?.remove();var o=/\\\\|\\ud[89a-f]../g,s=n=>n.length>2?"\uFFFD":n,d=window,e=d.sendBidiResponse;e&&(d.sendBidiResponse=n=>e(n.replace(o,s)));})();
